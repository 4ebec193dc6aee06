import { expect, test } from 'vitest';
import { BUCKET_CAPACITY, getSendTime, type Throttle, takeToken } from '../../src/http/throttle.js';

const THROTTLE: Throttle = { bucket: 'contact', msPerToken: 100, pauseMs: 300, scarcePauseMs: 600, reserve: 0 };

test('after a pause, a burst begins just after a token is gained', () => {
  const bucket = { tokens: 50, usedAt: 0, pauseMs: 300 };
  const sendTimes = [100, 350, 400, 530].map((earliest) => getSendTime(bucket, THROTTLE, earliest));
  expect(sendTimes).toEqual([335, 350, 435, 535]);
});

test('the longest pause of a burst applies to all limiters, until the next burst', () => {
  const bucket = { tokens: 50, usedAt: 0 };
  const withoutBacklog = { ...THROTTLE, pauseMs: 0 };
  takeToken(bucket, THROTTLE, 1000);
  takeToken(bucket, withoutBacklog, 1000);
  expect(getSendTime(bucket, withoutBacklog, 1100)).toBe(1335);
  takeToken(bucket, withoutBacklog, 1335);
  expect(getSendTime(bucket, withoutBacklog, 1435)).toBe(1435);
});

test('a request that is ready later is never sent before one that waits', () => {
  for (const pauseMs of [0, 200, 300, 900])
    for (let tokens = 0; tokens < BUCKET_CAPACITY; tokens++) {
      const bucket = { tokens, usedAt: 0, pauseMs };
      const sendTimes = Array.from({ length: 120 }, (_, index) => getSendTime(bucket, THROTTLE, index * 10));
      expect(sendTimes, `tokens ${tokens}, pauseMs ${pauseMs}`).toEqual(sendTimes.toSorted((a, b) => a - b));
    }
});
