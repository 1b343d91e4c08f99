// Everyday traffic at RATE requests a second, for DURATION seconds.

import { count, flawless, RATE, steady, summaryTrendStats } from "./settings.js";

export { discover as setup } from "./client.js";
export { mixed as default } from "./traffic.js";

export const options = {
  scenarios: { mixed: steady(RATE, count("DURATION", 60)) },
  thresholds: flawless("mixed"),
  summaryTrendStats,
};
