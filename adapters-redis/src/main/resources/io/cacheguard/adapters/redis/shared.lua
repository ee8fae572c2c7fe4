-- Runs a batch of SharedStore's operations. Times are microseconds on this server's clock, and durations milliseconds; 0 is none.
-- KEYS: for each operation its value, header, state and kept copy; then the recent clears, unless they are on another shard
--   header     SERVER (12) STANDING (1) WRITER (16) NOTE; the writer of a fill is NOBODY
--   state      a MessagePack map; see save()
--   kept copy  a MessagePack list of the header and the value
-- ARGV: the signal channel; a nonce; then for each operation its name, its writer and six arguments
-- Result: the server and its time; then a list for each operation
local NOBODY, LONGEST_HEADER = string.rep('0', 16), 30 * 86400000
local SURE, DOUBTFUL, PROVISIONAL = '0', '1', '2'
local clears = #KEYS % 4 == 1 and KEYS[#KEYS]

-- This write changes nothing. A Redis that is out of memory refuses it, but lets a script go on writing after a deletion.
local probe = redis.pcall('SETRANGE', KEYS[3], 0, '')
local full = type(probe) == 'table'
if full and not string.find(probe.err, 'OOM') then
  return probe
end

local key, headerKey, stateKey, keptKey, value, header, state, writer, id

local anyClears
local function cleared(from, to, except)
  if anyClears == nil then
    anyClears = clears and redis.call('EXISTS', clears) == 1
  end
  return anyClears and lastClear(clears, key, from, to, except) > 0
end

-- Drops the entries of a map of end times that have passed, and gives the latest that is left, or 0.
local function latest(ends)
  local last = 0
  for name, at in pairs(ends or {}) do
    ends[name] = at > now and at or nil
    last = math.max(last, ends[name] or 0)
  end
  return last
end

-- ticket: { id, server, born, ends, had, shared, ledFrom, ledUntil }, where 'had' is the hash of the value that it is to replace
-- writes, evictions: { at, by, other }, the last one, its writer, and the last one by another writer
-- pauses, holders: end times by writer, and by node
-- touched: until when a put is on its way, which has to hear of a clear
local function save()
  local ends = math.max(state.ticket and state.ticket.ends or 0, state.remembered or 0, state.touched or 0,
    latest(state.pauses), latest(state.holders))
  if ends <= now or full then
    redis.call('DEL', stateKey)
  end
  if ends > now then
    redis.call('SET', stateKey, cmsgpack.pack(state), 'PX', math.ceil((ends - now) / 1000))
  end
end

local function note(kind)
  local last = state[kind] or { at = 0, other = 0 }
  state[kind] = { at = now, by = writer, other = last.by == writer and last.other or last.at }
end

local function lastByAnother(kind)
  local last = state[kind]
  return last and (last.by == writer and last.other or last.at) or 0
end

local function signal(released)
  if state.ticket and state.ticket.shared then
    redis.call('PUBLISH', ARGV[1], (released and 'R' or 'S') .. state.ticket.id .. ' ' .. key)
  end
end

local function revoke()
  signal(false)
  state.ticket = nil
end

local function hash()
  return value and redis.sha1hex(value) or ''
end

-- Gives the ticket, unless it has ended or was made for another value or by another server.
local function ticket()
  local held = state.ticket
  return held and held.ends > now and held.server == server and held.had == hash() and held
end

local function headerSays(from, text)
  return header and string.sub(header, from, from + #text - 1) == text
end

local function store(bytes, text, ttl, standing, by)
  local written = server .. standing .. by .. text
  if standing ~= PROVISIONAL and value == bytes and headerSays(13, PROVISIONAL) then
    ttl = whole(math.max(0, redis.call('PTTL', key)))
  end
  if ttl == '0' then
    redis.call('SET', key, bytes)
  else
    redis.call('SET', key, bytes, 'PX', ttl)
  end
  redis.call('SET', headerKey, written, 'PX', ttl == '0' and LONGEST_HEADER or ttl)
  return written
end

-- Ends a write. Gives whether there was a value, and each holder with the microseconds that it has left.
local function written()
  revoke()
  note('writes')
  save()
  local result = { value and 1 or 0, false }
  for node, ends in pairs(state.holders or {}) do
    result[#result + 1] = node
    result[#result + 1] = ends - now
  end
  return result
end

local function remove(spare)
  if not value or spare == 'NOTHING' or (spare == 'OWN' and not headerSays(14, writer)) or headerSays(14, NOBODY) then
    redis.call('DEL', key, headerKey, keptKey)
  end
  note('evictions')
  return written()
end

local operations = {}

function operations.read(idleTtl, node, copyFor)
  local granted = 0
  if value and idleTtl ~= '0' then
    redis.call('PEXPIRE', key, idleTtl)
    redis.call('PEXPIRE', headerKey, idleTtl)
  end
  if value and copyFor ~= '0' and not full then
    local left = redis.call('PTTL', key)
    granted = left < 0 and tonumber(copyFor) or math.min(left, copyFor)
    state.holders = state.holders or {}
    state.holders[node] = math.max(state.holders[node] or 0, now + (granted + 1) * 1000)
    save()
  end
  return { value, header, granted }
end

-- Gives the value and its header; the ticket; 1 if the caller leads; the age of another's lead and of the last write, or -1;
-- and an expired value with its header and for how long it has been expired.
function operations.claim(replacing, lead, keptFor)
  local result = { value, header, false, 0, -1, state.writes and now - state.writes.at or -1, false, false, 0 }
  if not value and keptFor ~= '0' then
    local left = redis.call('PTTL', keptKey)
    if left > 0 and left <= tonumber(keptFor) then
      local kept = cmsgpack.unpack(redis.call('GET', keptKey))
      result[7], result[8], result[9] = kept[2], kept[1], (keptFor - left) * 1000
    end
  end
  if full or (value and replacing ~= '1') then
    return result
  end
  local held = ticket()
  if held and not cleared(held.born, now) then
    held.shared = true
  else
    revoke()
    held = { id = id, server = server, born = now, had = hash(), ledUntil = 0 }
  end
  state.ticket, held.ends, result[3] = held, now + MEMORY, held.id
  if held.ledUntil > now then
    result[5] = now - held.ledFrom
  elseif lead ~= '0' then
    held.ledFrom, held.ledUntil, result[4] = now, now + lead * 1000, 1
  end
  save()
  return result
end

function operations.renew(ticketId, lead)
  local held = ticket()
  if held and held.id == ticketId and not cleared(held.born, now + LONGEST_PAUSE) then
    held.born, held.ends = now, now + MEMORY
    if lead ~= '0' and held.ledFrom then
      held.ledUntil = now + lead * 1000
    end
    save()
  end
  return {}
end

function operations.release(ticketId)
  local held = state.ticket
  if held and held.id == ticketId then
    signal(true)
    held.ledUntil, held.ledFrom = 0, nil
    state.ticket = held.shared and held or nil
    save()
  end
  return {}
end

-- A dataFrom of 1 refuses any fill.
local function mayFill(dataFrom)
  local held, from = ticket(), tonumber(dataFrom)
  return held and latest(state.pauses) == 0
    and (from == 0 or (from > now - MEMORY and from > (state.writes and state.writes.at or 0)))
    and not cleared(from == 0 and held.born or math.min(from, held.born), now + LONGEST_PAUSE)
end

function operations.stageFill(ticketId, bytes, text, ttl, _, dataFrom)
  if not value and not full and mayFill(dataFrom) and state.ticket.id == ticketId then
    store(bytes, text, ttl, PROVISIONAL, writer)
    state.ticket.had = redis.sha1hex(bytes)
    save()
  end
  return {}
end

-- Gives the name of a SharedStore.Filled.
function operations.fill(ticketId, bytes, text, ttl, keepFor, dataFrom)
  if not state.ticket or state.ticket.id ~= ticketId then
    return { 'REFUSED' }
  end
  local good = mayFill(dataFrom)
  if good and not full then
    local stored = store(bytes, text, ttl, SURE, NOBODY)
    if keepFor ~= '0' and ttl ~= '0' then
      redis.call('SET', keptKey, cmsgpack.pack({ stored, bytes }), 'PX', whole(ttl + keepFor))
      if clears and (tonumber(redis.call('ZSCORE', clears, KEEPS)) or 0) < now + (ttl + keepFor) * 1000 then
        remember(clears, KEEPS, now + (ttl + keepFor) * 2000)
      end
    else
      redis.call('DEL', keptKey)
    end
  end
  revoke()
  save()
  return { not good and 'REFUSED' or full and 'FULL' or 'STORED' }
end

function operations.evict(spare)
  state.remembered = now + MEMORY
  return remove(spare)
end

-- The clear itself is remembered, so this leaves no state behind for longer than there was some.
function operations.sweep(spare)
  return remove(spare)
end

function operations.pause(begins)
  state.pauses = state.pauses or {}
  state.pauses[writer] = begins == '1' and now + LONGEST_PAUSE or nil
  revoke()
  save()
  return { value and 1 or 0, false }
end

function operations.touch()
  state.touched = now + MEMORY
  save()
  return {}
end

-- A dataFrom of 1 makes any put doubtful. The two times are on the clock of the named server, and mean nothing on another.
function operations.put(bytes, text, ttl, begun, dataFrom, clock)
  begun, dataFrom = tonumber(begun), tonumber(dataFrom)
  if begun > 0 and clock ~= server then
    begun, dataFrom = 1, 1
  end
  local function overlaps(kind, from)
    return lastByAnother(kind) >= from or cleared(from, now + LONGEST_PAUSE, writer)
  end
  if full or (begun > 0 and overlaps('evictions', begun)) then
    redis.call('DEL', key, headerKey, keptKey)
  else
    local repeats = value == bytes and headerSays(1, server .. SURE)
    redis.call('DEL', keptKey)
    local doubtful = begun > 0 and (dataFrom <= now - MEMORY or (overlaps('writes', dataFrom) and not repeats))
    store(bytes, text, ttl, doubtful and DOUBTFUL or SURE, writer)
  end
  state.remembered = now + MEMORY
  return written()
end

function operations.stage(bytes, text, ttl)
  redis.call('DEL', key, headerKey, keptKey)
  if not full then
    store(bytes, text, ttl, PROVISIONAL, writer)
  end
  state.remembered = now + MEMORY
  return written()
end

-- Other bytes under the writer's own header were set by a program that writes no headers.
function operations.confirm(bytes, ...)
  local laterPut = value ~= bytes and (headerSays(14, writer) or (state.writes and headerSays(14, state.writes.by)))
  if value and (full or not laterPut) then
    return operations.put(bytes, ...)
  elseif value and headerSays(13, SURE) then
    redis.call('SETRANGE', headerKey, 12, DOUBTFUL)
  end
  state.remembered = now + MEMORY
  return written()
end

function operations.withdraw()
  if not (value and headerSays(14, writer)) then
    return { 0, false }
  end
  redis.call('DEL', key, headerKey)
  return written()
end

function operations.putIfAbsent(bytes, text, ttl)
  if value then
    return { 1, value }
  elseif full then
    return { -1 }
  end
  return operations.put(bytes, text, ttl, 0, 0)
end

local results = { server, now }
for i = 0, math.floor(#KEYS / 4) - 1 do
  key, headerKey, stateKey, keptKey = unpack(KEYS, 4 * i + 1, 4 * i + 4)
  value, header, state = unpack(redis.call('MGET', key, headerKey, stateKey))
  state = state and cmsgpack.unpack(state) or {}
  -- With the time in its id, a replayed command cannot bring a revoked ticket back.
  writer, id = ARGV[8 * i + 4], ARGV[2] .. '-' .. time[1] .. '-' .. time[2] .. '-' .. i
  results[i + 3] = operations[ARGV[8 * i + 3]](unpack(ARGV, 8 * i + 5, 8 * i + 10))
end
return results
