import { onTestFinished, vi } from 'vitest';
import { Transport } from '../../src/http/transport.js';

/** A clock that stands still while a request is in flight, and otherwise jumps to the next timer. */
export function createVirtualClock(latencyMs) {
  let [now, inFlightCount] = [Date.UTC(2027, 0, 1), 0];
  const timers = [];
  const advance = () =>
    setImmediate(() => {
      if (inFlightCount > 0 || timers.length === 0) return;
      now = Math.max(now, timers.sort((a, b) => b.time - a.time).at(-1).time);
      while (timers.at(-1)?.time <= now) timers.pop().resolve();
      advance();
    });
  const clock = {
    now: () => now,
    sleep: (ms) => new Promise((resolve) => timers.push({ time: now + ms, resolve }) && advance()),
  };
  const { send } = Transport.prototype;
  const spy = vi.spyOn(Transport.prototype, 'send').mockImplementation(async function (...args) {
    inFlightCount++;
    try {
      return await send.apply(this, args);
    } finally {
      inFlightCount--;
      await clock.sleep(latencyMs);
    }
  });
  onTestFinished(() => spy.mockRestore());
  return clock;
}
