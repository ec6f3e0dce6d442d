-- Fills the selected database with one family of keys. ARGV: its name, and the first and last number to write.
local call, family = redis.call, ARGV[1]

local function text(n, length)
  local digest = redis.sha1hex(tostring(n))
  return string.sub(string.rep(digest, math.ceil(length / 40)), 1, length)
end

local function each(count, write)
  for i = 1, count do
    write(i)
  end
end

local families = {}

function families.integer(key, n)
  call("SET", key, n % 2 == 0 and n % 9000 or string.format("%.0f", n * 1e9 - 5e9))
end

function families.short(key, n)
  call("SET", key, "s" .. text(n, n % 60), "EX", 100000)
end

function families.long(key, n)
  call("SET", key, text(n, 100 + n * 7 % 3000))
end

function families.record(key, n)
  call("HSET", key, "name", text(n, 5 + n % 20), "visits", n, "debt", -n)
end

function families.table(key, n)
  each(20 + n * 13 % 900, function(i) call("HSET", key, "f" .. i, text(i, 10 + i % 80)) end)
end

function families.intset(key, n)
  each(1 + n % 50, function(i) call("SADD", key, n * i) end)
end

function families.tags(key, n)
  each(1 + n % 20, function(i) call("SADD", key, "t" .. text(i, 8)) end)
end

function families.crowd(key, n)
  each(200 + n * 13 % 900, function(i) call("SADD", key, "m" .. text(i, 20)) end)
end

function families.ranks(key, n)
  each(1 + n % 40, function(i) call("ZADD", key, i * 1.5, text(i, 9)) end)
end

function families.board(key, n)
  each(200 + n * 13 % 900, function(i) call("ZADD", key, i, text(i, 10 + i % 30)) end)
end

function families.inbox(key, n)
  each(1 + n % 30, function(i) call("RPUSH", key, text(i, 30)) end)
end

function families.queue(key, n)
  each(200 + n * 13 % 900, function(i) call("RPUSH", key, text(i, i % 97 == 0 and 9000 or 90)) end)
end

function families.events(key, n)
  each(1 + n * 13 % 900, function(i)
    call("XADD", key, string.format("%.0f-0", 1.7e12 + i * 700), "what", text(i, 30))
  end)
end

function families.groups(key, n)
  each(100 + n % 300, function(i) call("XADD", key, string.format("%.0f-%d", 1.7e12 + i - i % 4, i % 4), "n", i) end)
  call("XGROUP", "CREATE", key, "workers", 0)
  each(3, function(i) call("XREADGROUP", "GROUP", "workers", "w" .. i, "COUNT", 30, "STREAMS", key, ">") end)
  -- Only Redis 8.8 has both.
  redis.pcall("XADD", key, "IDMP", "till", "sale", "*", "n", 0)
  redis.pcall("XNACK", key, "workers", "FAIL", "IDS", 1, "1700000000000-1")
end

function families.fading(key, n)
  each(n % 10 == 0 and 600 or 5, function(i)
    call("HSET", key, "f" .. i, text(i, 12))
    call("HEXPIRE", key, i % 3 == 0 and 90000 or 100000, "FIELDS", 1, "f" .. i - i % 2)
  end)
end

function families.array(key, n)
  each(100 + n % 300, function(i) call("ARINSERT", key, ({ i, i + 0.5, "x", text(i, 20) })[i % 4 + 1]) end)
end

if redis.replicate_commands then
  redis.replicate_commands()
end
for n = tonumber(ARGV[2]), tonumber(ARGV[3]) do
  families[family](family .. ":" .. n, n)
end
