/** Numbers are formatted by hand, because loading Intl would add a tenth to the time of `philo stats`. */
export const formatInteger = (value: number): string => String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ',');

export const formatCount = (value: number, noun: string): string =>
  `${formatInteger(value)} ${noun}${value === 1 ? '' : 's'}`;

/** Never rounds to 0% or 100% what isn't. */
export function formatPercent(share: number): string {
  if (share > 0 && share < 0.0005) return '<0.1%';
  return share < 1 && share >= 0.9995 ? '>99.9%' : `${(share * 100).toFixed(1)}%`;
}

export function formatDuration(seconds: number): string {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  return seconds < 172_800 ? `${(seconds / 3600).toFixed(1)} h` : `${Math.round(seconds / 86_400)} days`;
}

export const formatInterval = ([low, high]: [number, number]): string =>
  `95% interval ${formatPercent(low)} to ${formatPercent(high)}`;

/** In the units of download pages, where a GB is a billion bytes. */
export function formatFileSize(bytes: number): string {
  if (bytes < 1e6) return `${formatInteger(Math.ceil(bytes / 1e3))} kB`;
  return bytes < 1e9 ? `${formatInteger(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}
