-- Sends the requests listed in a file, in turn, and ends with: requests a second, p99 in ms, failures.
local requests, at = {}, 0

function init(args)
  for line in io.lines(args[1]) do
    local path, body = line:match("([^\t]*)\t?(.*)")
    requests[#requests + 1] = body == "" and wrk.format("GET", path)
      or wrk.format("POST", path, { ["Content-Type"] = "application/json" }, body)
  end
end

function request()
  at = at % #requests + 1
  return requests[at]
end

function done(summary, latency)
  local errors = summary.errors
  local failures = errors.connect + errors.read + errors.write + errors.status + errors.timeout
  print(summary.requests / summary.duration * 1e6, latency:percentile(99) / 1000, failures)
end
