/**
 * A model of the throttle of Wikimedia's CDN: a token bucket, from which each cache miss takes one token.
 * The bucket gains only whole tokens between two requests and discards the fraction, so evenly spaced requests
 * refill it slowly or not at all. When tokens are scarce, requests are therefore sent in bursts, with pauses between.
 */

export interface Throttle {
  /** Clients with a contact and without have separate buckets. */
  bucket: 'contact' | 'address';
  msPerToken: number;
  /** The minimum pause after this request's burst. A longer one discards fewer fractions, but delays requests. */
  pauseMs: number;
  /** Replaces `pauseMs` if the burst leaves few tokens, because the refill rate then limits the throughput. */
  scarcePauseMs: number;
  /** Tokens that are reserved for the other request class. */
  reserve: number;
}

export interface Bucket {
  tokens: number;
  usedAt: number;
  /** The longest pause that a request of the last burst has set. All limiters wait for it, so their bursts coincide. */
  pauseMs?: number;
}

/** The real bucket holds 100. The difference covers the tokens that are lost when jitter exceeds JITTER_MS. */
export const BUCKET_CAPACITY = 85;
/** With this many tokens, no request is delayed. */
const NEARLY_FULL_TOKENS = BUCKET_CAPACITY - 10;
/** With fewer tokens than this, a request waits for a new one even if no pause is set. */
const SCARCE_TOKENS = 10;
/** The network may shorten the interval between two requests by this much. */
const JITTER_MS = 35;
/** Requests within this interval belong to one burst. */
const BURST_MS = 25;

export const createFullBucket = (): Bucket => ({ tokens: BUCKET_CAPACITY, usedAt: 0 });

export function countTokens({ tokens, usedAt }: Bucket, { msPerToken }: Throttle, now: number): number {
  return Math.min(tokens + Math.max(Math.floor((now - usedAt - JITTER_MS) / msPerToken), 0), BUCKET_CAPACITY);
}

const isInBurst = ({ usedAt }: Bucket, time: number): boolean => time - usedAt < BURST_MS;

/** Returns when a request may be sent, if the other limits allow it from `earliest` on. */
export function getSendTime(bucket: Bucket, throttle: Throttle, earliest: number): number {
  const { tokens, usedAt, pauseMs = 0 } = bucket;
  const { msPerToken, reserve } = throttle;
  if (isInBurst(bucket, earliest) && tokens > reserve) return earliest;
  const noDelayTokens = pauseMs > 0 ? NEARLY_FULL_TOKENS : SCARCE_TOKENS;
  if (countTokens(bucket, throttle, earliest) >= noDelayTokens) return earliest;
  // The pause ends early at `noDelayTokens`, or requests that arrive later would overtake this one.
  const pauseTokens = Math.min(Math.round(pauseMs / msPerToken), noDelayTokens - tokens);
  // A burst begins just after a token is gained, so that the discarded fraction is small.
  const elapsedTokens = Math.ceil((earliest - usedAt - JITTER_MS - BURST_MS) / msPerToken);
  const gainedTokens = Math.max(pauseTokens, elapsedTokens, reserve + 1 - tokens, 1);
  return Math.max(usedAt + JITTER_MS + gainedTokens * msPerToken, earliest);
}

export function takeToken(bucket: Bucket, throttle: Throttle, now: number): void {
  const burstPauseMs = isInBurst(bucket, now) ? (bucket.pauseMs ?? 0) : 0;
  bucket.tokens = countTokens(bucket, throttle, now) - 1;
  bucket.usedAt = now;
  bucket.pauseMs = Math.max(burstPauseMs, bucket.tokens < SCARCE_TOKENS ? throttle.scarcePauseMs : throttle.pauseMs);
}

/** For a cache hit, which costs no token. */
export function returnToken(bucket: Bucket): void {
  bucket.tokens = Math.min(bucket.tokens + 1, BUCKET_CAPACITY);
}
