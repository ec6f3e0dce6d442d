-- Moves the Strings of one entity into its Hash, or changes nothing.
-- KEYS: the Hash, then the Strings. ARGV: in a dry run the String that SCAN found, else 0; then each String's field;
-- then 1 if a field is known to be newer than its String.
local hash, dry_run_from, hash_wins = KEYS[1], tonumber(ARGV[1]), ARGV[#ARGV] == "1"

local kind = redis.call("TYPE", hash).ok
if kind ~= "hash" and kind ~= "none" then
  return { "wrong type", hash, kind }
end

local strings, moving, known_fields = {}, {}, 0
local longest, longest_moving, has_lasting, has_conflict = -1, -1, false, false
for i = 2, #KEYS do
  local string_kind = redis.call("TYPE", KEYS[i]).ok
  local is_superseded = kind == "hash" and redis.call("HEXISTS", hash, ARGV[i]) == 1
  known_fields = known_fields + (is_superseded and 1 or 0)
  if string_kind == "string" then
    -- A dry run deletes nothing, so SCAN finds every String. The first stands for the entity.
    if dry_run_from > i then
      return { "" }
    end
    local ttl = redis.call("PTTL", KEYS[i])
    strings[#strings + 1] = KEYS[i]
    longest = math.max(longest, ttl)
    local is_same = is_superseded and redis.call("HGET", hash, ARGV[i]) == redis.call("GET", KEYS[i])
    has_conflict = has_conflict or (is_superseded and not is_same and not hash_wins)
    if is_same or not is_superseded then
      moving[#moving + 1] = i
      longest_moving = math.max(longest_moving, ttl)
      has_lasting = has_lasting or ttl == -1
    end
  elseif string_kind ~= "none" then
    return { "wrong type", KEYS[i], string_kind }
  end
end
if #strings == 0 then
  return { "" }
elseif has_conflict then
  return { "conflict", hash }
end

-- A Hash has one TTL, so what expires cannot join what is meant to last.
local own = redis.call("PTTL", hash)
local guards_lasting = own == -1 and redis.call("HLEN", hash) > known_fields
if (has_lasting and (longest >= 0 or own >= 0)) or (guards_lasting and longest_moving >= 0) then
  return { "left", hash }
end

if dry_run_from == 0 then
  -- A server that is over maxmemory lets a script go on once it has sent a write. This one changes nothing.
  redis.call("RENAMENX", strings[1], strings[1])
  for _, i in ipairs(moving) do
    redis.call("HSET", hash, ARGV[i], redis.call("GET", KEYS[i]))
  end
  local ttl = own >= 0 and longest_moving or longest
  if ttl >= 0 and ttl > own and not guards_lasting then
    redis.call("PEXPIRE", hash, string.format("%.0f", math.max(ttl, 1)))
  end
  redis.call("DEL", unpack(strings))
end
return { #moving < #strings and "joined" or "moved" }
