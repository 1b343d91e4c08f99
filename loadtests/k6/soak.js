// An hour of everyday traffic. Each quarter is judged alone, so that a slow decline is not averaged away.

import { count, flawless, RATE, steady, summaryTrendStats } from "./settings.js";

export { discover as setup } from "./client.js";
export { mixed as default } from "./traffic.js";

const QUARTERS = ["first", "second", "third", "last"];
const seconds = Math.ceil(count("DURATION", 3600) / QUARTERS.length);

export const options = {
  scenarios: Object.fromEntries(QUARTERS.map((name, at) => [name, steady(RATE, seconds, at * seconds)])),
  thresholds: Object.assign({}, ...QUARTERS.map(flawless)),
  summaryTrendStats,
};
