// Numbers as people read them.

const digits = (value, maximumFractionDigits) => value.toLocaleString('en', { maximumFractionDigits });

export const number = (value) => digits(value, value < 10 ? 1 : 0);

export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;

/** Never rounds to none or all. */
export function percent(share) {
  if (share > 0 && share < 0.001) {
    return '<0.1%';
  }
  return `${digits(share < 1 ? Math.min(100 * share, 99.9) : 100, 1)}%`;
}

export function duration(millis) {
  if (millis < 1000) {
    return `${number(millis)} ms`;
  }
  return millis < 120_000 ? `${number(millis / 1000)} s` : `${number(millis / 60_000)} min`;
}

export function bytes(size) {
  if (size < 1024) {
    return `${size} B`;
  }
  return size < 1024 ** 2 ? `${number(size / 1024)} KiB` : `${number(size / 1024 ** 2)} MiB`;
}
