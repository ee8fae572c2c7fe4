-- A script for wrk with one thread.
-- Argument: the body that every reply must have
-- Prints: the replies per second, and how many were wrong or did not come
local worker

function setup(thread)
  worker = thread
end

function init(arguments)
  expected, wrong = arguments[1], 0
end

function response(status, _, body)
  if status ~= 200 or body ~= expected then
    wrong = wrong + 1
  end
end

function done(summary)
  local failed = worker:get('wrong') + summary.errors.connect + summary.errors.read + summary.errors.write
  print(string.format('rate=%.0f failed=%d', summary.requests * 1e6 / summary.duration, failed))
end
