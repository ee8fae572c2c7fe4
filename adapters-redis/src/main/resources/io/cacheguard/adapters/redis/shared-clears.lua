-- The start of both scripts for shared entries.
-- Recent clears are a sorted set. A member is a writer (16 characters) and a key prefix, and its score is the time at which the
-- clear ended, or will be given up. One more member, KEEPS, says that some cache keeps values past their expiry.
local MEMORY, LONGEST_PAUSE, KEEPS = 60e6, 5e6, 'keeps'
local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]
server = string.sub(server, 1, 12)

local function whole(number)
  return string.format('%.0f', number)
end

local function remember(clears, member, ends)
  redis.call('ZREMRANGEBYSCORE', clears, 0, whole(now - MEMORY))
  redis.call('ZADD', clears, whole(ends), member)
  redis.call('PEXPIRE', clears, whole(math.max(redis.call('PTTL', clears), (ends - now + MEMORY) / 1000)))
end

-- Gives the end of the last clear of the key that ended between the two times and is not the writer's own, or 0.
local function lastClear(clears, key, from, to, writer)
  local found = redis.call('ZREVRANGEBYSCORE', clears, whole(to), whole(from), 'WITHSCORES')
  for i = 1, #found, 2 do
    local member = found[i]
    if member ~= KEEPS and string.sub(member, 1, 16) ~= writer and string.sub(key, 1, #member - 16) == string.sub(member, 17) then
      return tonumber(found[i + 1])
    end
  end
  return 0
end

