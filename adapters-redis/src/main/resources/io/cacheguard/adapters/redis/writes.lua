-- The steps of a write, for the scripts that follow roster.lua.

-- Gives a slot's mark before and after.
local function mark(slot, move)
  local before = tonumber(redis.call('HGET', key, 'mark:' .. slot)) or roster.id
  local after = move and math.max(now, before + 1) or before
  if move then
    redis.call('HSET', key, 'mark:' .. slot, after)
  end
  return { before, after }
end

-- ARGV: the log's size; the channel; the writer; then up to ARGV[last], a cache and its key hashes (none to clear it)
-- Gives the roster's id, its age, the members, and the announcements as they are logged and published.
local function announce(last)
  local MAX_CLEARED_CACHES = 1000
  if roster.clearedCaches >= MAX_CLEARED_CACHES then
    begin()
  end
  local lines = {}
  for i = 4, last, 2 do
    local cache, hashes = ARGV[i], ARGV[i + 1]
    if hashes == '' then
      roster.clearedCaches = roster.clearedCaches + (roster.epochs[cache] and 0 or 1)
      roster.epochs[cache] = math.max(now, (roster.epochs[cache] or roster.id) + 1)
    end
    roster.head = roster.head + 1
    local numbers = string.format('%.0f %.0f %.0f', roster.id, roster.head, roster.epochs[cache] or roster.id)
    lines[#lines + 1] = table.concat({ numbers, ARGV[3], hashes, cache }, ' ')
    redis.call('HSET', key, 'log:' .. roster.head % tonumber(ARGV[1]), lines[#lines])
  end
  local result = { roster.id, now - roster.id, members(), lines }
  save()
  redis.call('PUBLISH', ARGV[2], table.concat(lines, '\n'))
  return result
end

