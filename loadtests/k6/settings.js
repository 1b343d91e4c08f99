// What every scenario takes from variables, and the fixed arrival rate that they share.

export const URL = (__ENV.URL || "http://127.0.0.1:8000").replace(/\/+$/, "");
export const KEY = (__ENV.NEARWORD_API_KEY || "").split(",")[0].trim();
export const MODEL = __ENV.MODEL;
export const RATE = count("RATE", 200);
export const P99_MS = count("P99_MS", 50);

export function count(name, fallback) {
  const value = Number(__ENV[name] || fallback);
  if (!Number.isInteger(value) || value < 1) {
    throw new Error(`${name} is ${JSON.stringify(__ENV[name])}. Give a whole number above 0.`);
  }
  return value;
}

// Requests start on time however slow the answers are, so a stall shows as latency and not as a lower rate.
export function steady(rate, seconds, startSeconds = 0) {
  return {
    executor: "constant-arrival-rate",
    rate,
    duration: `${seconds}s`,
    startTime: `${startSeconds}s`,
    // Enough for a stall of a quarter of a second. Making more during the run would itself drop requests.
    preAllocatedVUs: count("VUS", Math.min(Math.ceil(rate / 4) + 10, 1000)),
  };
}

// Every request is sent and is answered correctly.
export function flawless(scenario) {
  const only = `{scenario:${scenario}}`;
  return {
    [`checks${only}`]: ["rate==1"],
    // An iteration that throws records no failure, so something must also have passed.
    [`answers${only}`]: ["count>0"],
    [`dropped_iterations${only}`]: ["count==0"],
    [`http_req_duration${only}`]: [`p(99)<${P99_MS}`],
  };
}

export const summaryTrendStats = ["med", "p(95)", "p(99)", "max"];
