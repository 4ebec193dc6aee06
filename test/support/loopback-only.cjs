// Makes any connection or name look-up beyond this machine fail the process. Tests load it, and so do the commands they run.
const dns = require('node:dns');
const net = require('node:net');

const isLoopback = (host) => /^(localhost|127(\.\d+){3}|::1|::ffff:127(\.\d+){3})$/.test(host);

function createRefusal(host) {
  const error = new Error(`A test tried to reach ${host}`);
  setImmediate(() => {
    throw error;
  });
  return error;
}

const { lookup } = dns;
dns.lookup = (host, ...rest) => (isLoopback(host) ? lookup(host, ...rest) : rest.at(-1)(createRefusal(host)));
require('node:module').syncBuiltinESMExports();

const { connect } = net.Socket.prototype;
net.Socket.prototype.connect = function (...args) {
  const { host } = [args[0]].flat()[0] ?? {};
  if (net.isIP(host ?? '') && !isLoopback(host)) throw createRefusal(host);
  this.on('lookup', (error, address) => error || isLoopback(address) || this.destroy(createRefusal(address)));
  return connect.apply(this, args);
};
