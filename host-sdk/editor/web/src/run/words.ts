export const counted = (count: number, noun: string) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** In the currency of the provider's `price`, which the file does not name. */
export const amount = (cost: number) =>
  cost.toLocaleString(
    "en",
    cost < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 },
  );

export const cost = (value: number) => `cost ${amount(value)}`;

export const duration = (seconds: number) =>
  seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`;
