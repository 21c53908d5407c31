-- padseatd's seats for a LÖVE game. Copy this one file into your game; docs/love.md describes it.
-- SPDX-License-Identifier: MIT
--
--   local seats = require("padseatd").connect({ name = "Kart" })
--   function love.update() seats:update() end
--   function love.quit() seats:close() end
--
-- It starts `padseatctl bridge`, and exchanges JSON lines with it over a socket pair. Only `close`
-- ever waits. Without padseatd, and on other systems than Linux, there are just no seats.

local ffi = require("ffi")
local timer = require("love.timer")
local utf8 = require("utf8")

local RETRY_SECONDS = 1
local RESPAWN_SECONDS = 3
local CLOSE_SECONDS = 2
local MAX_BYTES_A_FRAME = 256 * 1024

---------------------------------------------------------------------------------------------------
-- JSON, as far as the bridge needs it. What is null is left out.

local function encode(value)
  local kind = type(value)
  if kind == "string" then
    local function escape(character) return ("\\u%04x"):format(character:byte()) end
    return '"' .. value:gsub('[%c"\\]', escape) .. '"'
  elseif kind == "number" then
    return ("%.17g"):format(value)
  elseif kind == "boolean" then
    return tostring(value)
  end
  assert(kind == "table", "padseatd: an argument cannot be a " .. kind)
  local parts = {}
  if #value > 0 or next(value) == nil then
    for key in pairs(value) do
      assert(type(key) == "number", "padseatd: give the arguments all in order, or all by name")
    end
    for index, item in ipairs(value) do parts[index] = encode(item) end
    return "[" .. table.concat(parts, ",") .. "]"
  end
  for key, item in pairs(value) do
    parts[#parts + 1] = encode(tostring(key)) .. ":" .. encode(item)
  end
  return "{" .. table.concat(parts, ",") .. "}"
end

local ESCAPES = { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t" }
local WORDS = { ["true"] = true, ["false"] = false }

-- Each decoder starts at `at`, and returns the value and the position after it.
local function decode_string(text, at)
  local parts = {}
  while true do
    local plain, mark, after = text:match('^([^"\\]*)(["\\])()', at)
    parts[#parts + 1] = plain
    if mark == '"' then return table.concat(parts), after end
    local letter = text:sub(after, after)
    if letter == "u" then
      local code = tonumber(text:sub(after + 1, after + 4), 16)
      local low = code >= 0xD800 and code < 0xDC00 and text:match("^\\u(d[c-f]%x%x)", after + 5)
      if low then code = 0x10000 + (code - 0xD800) * 0x400 + tonumber(low, 16) - 0xDC00 end
      parts[#parts + 1], at = utf8.char(code), after + (low and 11 or 5)
    else
      parts[#parts + 1], at = ESCAPES[letter] or letter, after + 1
    end
  end
end

local function decode(text, at)
  local first, after = text:match("^[%s,:]*(.)()", at)
  if first == '"' then return decode_string(text, after) end
  if first ~= "{" and first ~= "[" then
    local word, rest = text:match("^([%w.+-]+)()", after - 1)
    return tonumber(word) or WORDS[word], rest
  end
  local result, count = {}, 0
  while true do
    local rest = text:match("^%s*[%]}]()", after)
    if rest then return result, rest end
    count = count + 1
    local key = count
    if first == "{" then key, after = decode(text, after) end
    result[key], after = decode(text, after)
  end
end

---------------------------------------------------------------------------------------------------
-- The bridge's process. Lua's own pipes go one way only, and block, so this uses the C library.

-- The names have a prefix, because other libraries may declare these functions with other types.
ffi.cdef([[
  int padseatd_socketpair(int, int, int, int *) __asm__("socketpair");
  long padseatd_send(int, const char *, size_t, int) __asm__("send");
  long padseatd_recv(int, char *, size_t, int) __asm__("recv");
  int padseatd_shutdown(int, int) __asm__("shutdown");
  int padseatd_close(int) __asm__("close");
  int padseatd_waitpid(int, int *, int) __asm__("waitpid");
  int padseatd_actions_init(void *) __asm__("posix_spawn_file_actions_init");
  int padseatd_actions_dup2(void *, int, int) __asm__("posix_spawn_file_actions_adddup2");
  int padseatd_actions_destroy(void *) __asm__("posix_spawn_file_actions_destroy");
  int padseatd_spawn(int *, const char *, void *, void *, const char **, char **)
    __asm__("posix_spawnp");
  extern char **padseatd_environ __asm__("environ");
]])

local C = ffi.C
local AF_UNIX, SOCK_STREAM, SOCK_CLOEXEC, SHUT_WR = 1, 1, 0x80000, 1
local MSG_DONTWAIT, MSG_NOSIGNAL, WNOHANG, EINTR, EAGAIN = 0x40, 0x4000, 1, 4, 11
local COMMAND = { "padseatctl", "bridge", "--wait" }

local buffer = ffi.new("char[?]", MAX_BYTES_A_FRAME)

local Bridge = {}
Bridge.__index = Bridge

local function close_socket(ends) C.padseatd_close(ends[0]) end

-- Returns nil if there is no such program.
function Bridge.start()
  local ends, pid = ffi.new("int[2]"), ffi.new("int[1]")
  if ffi.os ~= "Linux" then return nil end
  if C.padseatd_socketpair(AF_UNIX, SOCK_STREAM + SOCK_CLOEXEC, 0, ends) ~= 0 then return nil end
  -- This is larger than any C library's posix_spawn_file_actions_t.
  local actions = ffi.new("int64_t[32]")
  local arguments = ffi.new("const char *[?]", #COMMAND + 1)
  for index, word in ipairs(COMMAND) do arguments[index - 1] = word end
  C.padseatd_actions_init(actions)
  C.padseatd_actions_dup2(actions, ends[1], 0)
  C.padseatd_actions_dup2(actions, ends[1], 1)
  local failure = C.padseatd_spawn(pid, COMMAND[1], actions, nil, arguments, C.padseatd_environ)
  C.padseatd_actions_destroy(actions)
  C.padseatd_close(ends[1])
  if failure ~= 0 then
    close_socket(ends)
    return nil
  end
  local bridge = { ends = ffi.gc(ends, close_socket), pid = pid[0], unsent = "", unread = "" }
  return setmetatable(bridge, Bridge)
end

-- What does not fit into the socket now is kept for the next time.
function Bridge:send(text)
  self.unsent = self.unsent .. text
  if self.unsent == "" then return end
  local sent = C.padseatd_send(self.ends[0], self.unsent, #self.unsent, MSG_DONTWAIT + MSG_NOSIGNAL)
  if sent > 0 then self.unsent = self.unsent:sub(tonumber(sent) + 1) end
end

-- Returns the whole lines that have come, or nil once the bridge has ended.
function Bridge:receive()
  local size = C.padseatd_recv(self.ends[0], buffer, MAX_BYTES_A_FRAME, MSG_DONTWAIT)
  if size <= 0 then
    local errno = ffi.errno()
    return size < 0 and (errno == EAGAIN or errno == EINTR) and {} or nil
  end
  local text, lines, at = self.unread .. ffi.string(buffer, size), {}, 1
  local line_end = text:find("\n", at, true)
  while line_end do
    lines[#lines + 1], at = text:sub(at, line_end - 1), line_end + 1
    line_end = text:find("\n", at, true)
  end
  self.unread = text:sub(at)
  return lines
end

-- Sends what is left, and waits for the bridge to end.
function Bridge:finish()
  local deadline = timer.getTime() + CLOSE_SECONDS
  while self:receive() and timer.getTime() < deadline do
    self:send("")
    if self.unsent == "" then C.padseatd_shutdown(self.ends[0], SHUT_WR) end
    timer.sleep(0.002)
  end
end

function Bridge:close() close_socket(ffi.gc(self.ends, nil)) end

-- This also removes the process's remains, if it has ended.
function Bridge:is_gone() return C.padseatd_waitpid(self.pid, nil, WNOHANG) ~= 0 end

---------------------------------------------------------------------------------------------------
-- The seats.

local NOT_INSTALLED, NOT_RUNNING = "padseatd is not installed", "padseatd is not running"
local STARTING, ENDED = "Connecting to padseatd", "padseatctl bridge has ended"

local function pad_at_rest()
  return {
    down = {}, pressed = {}, released = {},
    left_stick = { 0, 0 }, right_stick = { 0, 0 }, triggers = { 0, 0 },
  }
end

local function add_all(set, names)
  for _, name in ipairs(names) do set[name] = true end
  return set
end

local Seats = {}
Seats.__index = Seats

-- `options` are those of a session, which needs a `name`. Without one the game only watches.
local function connect(options)
  local self = setmetatable({
    connected = false,
    problem = STARTING,
    snapshot = { seats = {}, devices = {} },
    _options = {},
    _events = {},
    _pads = {}, -- These are kept by player, since input follows a player through a swap.
    _callbacks = {}, -- The bridge answers calls in order.
    _unanswerable = {}, -- These callbacks have no bridge to answer them.
    _retry_at = 0,
  }, Seats)
  for key, value in pairs(options or {}) do self._options[key] = value end
  self.token, self._options.token = self._options.token, nil
  self:_start_bridge()
  return self
end

-- Call this once a frame. It returns the events since the last call.
function Seats:update()
  for _, pad in pairs(self._pads) do pad.pressed, pad.released = {}, {} end
  if self._bridge then self:_read() end
  self:_fail_calls()
  if timer.getTime() >= self._retry_at then self:_keep_up() end
  for _, seat in ipairs(self.snapshot.seats) do
    seat.expires_in = seat._expiry and math.max(0, seat._expiry - timer.getTime())
  end
  local events = self._events
  self._events = {}
  return events
end

-- The seats that are taken.
function Seats:players()
  local found = {}
  for _, seat in ipairs(self.snapshot.seats) do
    if seat.player then found[#found + 1] = seat end
  end
  return found
end

-- The seats to wait for. A player who dropped out chose to, and is not among them.
function Seats:missing()
  local found = {}
  for _, seat in ipairs(self.connected and self:players() or {}) do
    if not seat.available and not seat.dropped_out then found[#found + 1] = seat end
  end
  return found
end

-- The input of the player in this seat. It is at rest if there is none.
function Seats:pad(number)
  local seat = self.snapshot.seats[number]
  return seat and seat.player and self._pads[seat.player] or pad_at_rest()
end

-- What is printed on a button of this seat's pad, such as "Cross" for "south".
function Seats:label(number, button)
  local seat = self.snapshot.seats[number]
  return seat and seat.labels[button] or (button:gsub("_", " "):gsub("^%l", string.upper))
end

-- Any call of the bridge. A later `update` runs `callback(result, failure)`, where a failure has
-- `error` and `message`. Without a callback, a failure becomes the event "CallFailed".
function Seats:call(name, arguments, callback)
  local line = encode({ call = name, args = arguments }) .. "\n"
  callback = callback or function(_, failure)
    if failure then
      local details = { call = name, error = failure.error, reason = failure.message }
      self:_add_event({ event = "CallFailed", details = details })
    end
  end
  table.insert(self._bridge and self._callbacks or self._unanswerable, callback)
  if self._bridge then self._bridge:send(line) end
end

-- Call this in love.quit, so that the next game need not wait for the session.
function Seats:close()
  if self._bridge then
    if self.session then self:call("session.detach", nil, function() end) end
    self._bridge:finish()
    self:_lose_bridge()
  end
  self._retry_at = math.huge
end

function Seats:_read()
  self._bridge:send("")
  local lines = self._bridge:receive()
  if not lines then return self:_lose_bridge() end
  for _, line in ipairs(lines) do
    if not self._bridge then return end -- A callback has closed it.
    local message = decode(line, 1)
    if message.type == "snapshot" or message.type == "event" then
      self:_take_state(message)
    elseif message.type == "input" and message.player then
      self:_take_input(message)
    elseif message.type == "reply" then
      table.remove(self._callbacks, 1)(message.result)
    elseif message.type == "error" then
      table.remove(self._callbacks, 1)(nil, message)
    end
  end
end

function Seats:_take_state(message)
  self.connected, self.snapshot, message.snapshot = message.connected, message.snapshot, nil
  local pads = {}
  for _, seat in ipairs(self:players()) do
    pads[seat.player] = self._pads[seat.player]
    seat._expiry = seat.expires_in and timer.getTime() + seat.expires_in
  end
  self._pads = pads
  if message.type == "event" then self:_add_event(message) end
  self:_review()
  self._retry_at = 0 -- The change may have added a seat, or ended the session.
end

function Seats:_add_event(event)
  event.reason = event.details.reason
  table.insert(self._events, event)
end

function Seats:_take_input(message)
  local pad = self._pads[message.player] or pad_at_rest()
  pad.down = add_all({}, message.buttons)
  add_all(pad.pressed, message.pressed)
  add_all(pad.released, message.released)
  pad.left_stick, pad.right_stick = message.left_stick, message.right_stick
  pad.triggers = message.triggers
  self._pads[message.player] = pad
end

-- Works out `session` and `problem` from what we know.
function Seats:_review()
  local session = self.snapshot.session
  self.session = session and session.id == self._session_id and session or nil
  if not self.connected then
    self.problem, self._refusal = NOT_RUNNING, nil
  elseif self._options.name and not self.session then
    self.problem = self._refusal or STARTING
  else
    self.problem = self._refusal
  end
end

-- Asks for whatever we should have and lack: the bridge, each seat's input, and the session.
function Seats:_keep_up()
  self._retry_at = timer.getTime() + RETRY_SECONDS
  if not self._bridge then return self:_start_bridge() end
  if not self.connected or self._asking > 0 then return end
  for number in ipairs(self.snapshot.seats) do
    if not self._opened[number] then
      local function answered(_, failure) self._opened[number] = not failure end
      self:_ask("open_input", { number }, answered)
    end
  end
  if self._options.name and not self.session then
    self:_ask_for_session()
  elseif self._options.liveness then
    self:call("session.heartbeat", nil, function() end)
  end
end

function Seats:_ask_for_session()
  local function answered(session, failure)
    if session then
      self._session_id, self.token = session.id, session.token
    elseif failure.error == "BadToken" then
      self.token = nil
    end
  end
  if self.token and self.snapshot.session then
    self:_ask("resume_session", { self.token }, answered)
  else
    self:_ask("open_session", self._options, answered)
  end
end

-- A call of our own. Its refusal is the `problem`, until a later one succeeds.
function Seats:_ask(name, arguments, callback)
  self._asking = self._asking + 1
  self:call(name, arguments, function(result, failure)
    self._asking = self._asking - 1
    -- A seat that went as we asked for its input is no problem.
    self._refusal = failure and failure.error ~= "InvalidSeat" and failure.message or nil
    callback(result, failure)
    if self._bridge then self:_review() end
  end)
end

function Seats:_start_bridge()
  if self._ended and not self._ended:is_gone() then return end
  self._bridge, self._ended = Bridge.start(), nil
  self._opened, self._asking, self._refusal = {}, 0, nil
  if not self._bridge then self.problem = NOT_INSTALLED end
end

function Seats:_fail_calls()
  local unanswered = self._unanswerable
  self._unanswerable = {}
  for _, callback in ipairs(unanswered) do
    callback(nil, { error = "NotRunning", message = NOT_RUNNING })
  end
end

-- The token stays, so that the next bridge resumes the session.
function Seats:_lose_bridge()
  self._bridge:close()
  self._ended, self._bridge, self._session_id = self._bridge, nil, nil
  self._retry_at = timer.getTime() + RESPAWN_SECONDS
  while #self._callbacks > 0 do
    table.insert(self._unanswerable, table.remove(self._callbacks, 1))
  end
  for _, seat in ipairs(self:players()) do
    seat.link, seat.available, seat.device = "lost", false, nil
  end
  if self.connected then
    self:_add_event({ event = "Disconnected", details = { reason = ENDED } })
  end
  self.connected, self.session, self.problem, self._pads = false, nil, ENDED, {}
end

return { connect = connect }
