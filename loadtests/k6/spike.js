// A third at RATE, a third at SPIKE times that, and a third at RATE again. In the spike a 429 is a right answer.

import { check } from "k6";
import http from "k6/http";
import { Counter } from "k6/metrics";
import { count, flawless, RATE, steady, summaryTrendStats, URL } from "./settings.js";
import { send } from "./traffic.js";

export { discover as setup } from "./client.js";
export { mixed as default } from "./traffic.js";

const RECOVERY_SECONDS = 2;
const seconds = Math.ceil(count("DURATION", 90) / 3);
const refusals = new Counter("refusals");

export const options = {
  scenarios: {
    before: steady(RATE, seconds),
    spike: { ...steady(RATE * count("SPIKE", 10), seconds, seconds), exec: "flood" },
    after: steady(RATE, seconds, 2 * seconds + RECOVERY_SECONDS),
    probes: { ...steady(10, 3 * seconds + RECOVERY_SECONDS), exec: "probe" },
  },
  thresholds: {
    ...flawless("before"),
    ...flawless("after"),
    "checks{scenario:spike}": ["rate==1"],
    // Refusing everything would pass the line above.
    "answers{scenario:spike}": [`count>=${0.8 * RATE * seconds}`],
    "checks{scenario:probes}": ["rate==1"],
    "http_req_duration{scenario:probes}": ["p(99)<100"],
  },
  summaryTrendStats,
};

export function flood(model) {
  const { response, judged } = send(model);
  if (response.status !== 429) return judged();
  refusals.add(1);
  check(response, { "a 429 says when to retry": () => Number(response.headers["Retry-After"]) > 0 });
}

export function probe() {
  // An ingress routes no probe, so this scenario needs the Service's own address.
  check(http.get(`${URL}/readyz`, { timeout: "3s" }), { ready: (response) => response.status === 200 });
}
