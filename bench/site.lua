-- wrk script: GET a path with a number in it, and check that every response is whole.
--
--   wrk -t1 -c16 -d10s -s site.lua URL -- /posts/entry-%d COUNT '</html>'

local pattern, count, ending
bad = 0 -- global, so that done() can read it

function init(args)
  pattern, count, ending = args[1], tonumber(args[2]), args[3]
end

local sent = 0

function request()
  sent = sent + 1
  -- A prime step visits every number, in an order that is not the table's.
  return wrk.format("GET", pattern:format(sent * 7919 % count + 1))
end

function response(status, _, body)
  if status ~= 200 or body:sub(-#ending) ~= ending then bad = bad + 1 end
end

local threads = {}

function setup(thread)
  threads[#threads + 1] = thread
end

function done(summary)
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.timeout
  for _, thread in ipairs(threads) do failed = failed + thread:get("bad") end
  print(("rps=%.1f failed=%d"):format(summary.requests / summary.duration * 1e6, failed))
  if failed > 0 or summary.requests == 0 then os.exit(1) end
end
