-- A lobby with reconnect screens. To try it: padseatctl simulate -- love examples/love

local padseatd = require("padseatd")

local WIDTH, HEIGHT, SPEED, RADIUS = 960, 600, 320, 22
local ARENA = { left = 24, top = 132, right = 936, bottom = 552 }
local NIGHT, FLOOR, LINE = "#12141f", "#1d2133", "#2b3049"
local INK, DIM, GOLD = "#f2f3f8", "#9299b7", "#ffd25e"
local COLOURS = { "#5aa9ff", "#ff6f7d", "#5fdc9a", "#ff8ad8", "#ffa24d", "#59dfe0", GOLD, INK }
local WORTH_A_NOTICE = { JoinRefused = true, BatteryLow = true, CallFailed = true }

local seats, fonts
local runners = {} -- These are kept by player id, which outlasts a lost pad and a swap.
local notice, shown_title

local function is_playing() return seats.session and seats.session.phase == "running" end

local function start_match()
  runners, notice = {}, nil
  seats:call("session.prepare", nil, function(_, failure)
    -- The seats are locked now. A bigger game would load its level before it activates.
    if failure then notice = failure.message else seats:call("session.activate") end
  end)
end

local function clamp(value, least, most) return math.max(least, math.min(most, value)) end

local function play(seconds)
  for _, seat in ipairs(seats:players()) do
    local pad = seats:pad(seat.seat)
    local runner = runners[seat.player] or { x = 96 * seat.seat + 48, y = 490 }
    local x, y = unpack(pad.left_stick)
    runner.x = clamp(runner.x + x * SPEED * seconds, ARENA.left + RADIUS, ARENA.right - RADIUS)
    runner.y = clamp(runner.y + y * SPEED * seconds, ARENA.top + RADIUS, ARENA.bottom - RADIUS)
    runners[seat.player] = runner
    if pad.pressed.west then seats:call("rumble", { seat.seat, 0.3, 0.8, 0.15 }, function() end) end
  end
end

local function anybody_pressed(button)
  for _, seat in ipairs(seats:players()) do
    if seats:pad(seat.seat).pressed[button] then return true end
  end
end

function love.load()
  seats = padseatd.connect({
    name = "Lobby",
    hot_join = true,
    drop_out_on_leave = true,
    keep_when_empty = true,
    mute_virtual_pads = true, -- Otherwise love.joystick would report each press as well.
    expire_after = 120,
  })
  fonts = {}
  for name, size in pairs({ title = 40, text = 19, small = 13 }) do
    fonts[name] = love.graphics.newFont(size)
  end
  io.stdout:setvbuf("line")
end

function love.quit() seats:close() end

function love.keypressed(key)
  if key == "escape" then love.event.quit() end
end

function love.update(seconds)
  for _, event in ipairs(seats:update()) do
    if WORTH_A_NOTICE[event.event] then
      notice = event.reason
    elseif event.event == "PlayerJoined" or event.event == "DeviceRegained" then
      notice = nil
    end
  end
  if seats.problem then return end
  local missing, lead = seats:missing()[1], seats.snapshot.lead
  if missing then
    -- A pad may never return, so the others can go on without it.
    if anybody_pressed("north") then seats:call("drop_out", { missing.seat }) end
  elseif lead and seats:pad(lead).pressed.start then
    if is_playing() then seats:call("session.release") else start_match() end
  elseif is_playing() then
    play(seconds)
  end
end

-- Returns the title, the colour and the lines of the screen that covers the arena, if one does.
local function banner()
  if seats.problem then
    return "Waiting for the seats", INK, { seats.problem .. ".", "The game goes on by itself." }
  end
  local missing, lead = seats:missing()[1], seats.snapshot.lead
  if missing then
    local lines = { (missing.return_hint or missing.problem or "Its pad is not heard") .. "." }
    if missing.expires_in then
      local left = math.ceil(missing.expires_in)
      table.insert(lines, ("The seat is kept for %d:%02d."):format(left / 60, left % 60))
    end
    for _, other in ipairs(seats:players()) do
      if other.available then
        local north = seats:label(other.seat, "north")
        table.insert(lines, ("Player %d: press %s to play on."):format(other.seat, north))
        break
      end
    end
    return "Reconnect player " .. missing.seat, COLOURS[missing.seat], lines
  elseif is_playing() then
    return nil
  elseif lead then
    local start = seats:label(lead, "start")
    return "Lobby", GOLD, { ("Player %d: press %s to play."):format(lead, start) }
  end
  return "Lobby", GOLD, { "Take a pad, and join." }
end

local function status_of(seat)
  local buttons = seats.snapshot.gestures.join -- These are South and Start by default.
  local join = seats:label(seat.seat, buttons[#buttons] or "start")
  if not seat.player then return ("Press %s to join"):format(join) end
  if seat.link ~= "connected" then return "Pad disconnected" end
  return seat.dropped_out and ("Out. %s rejoins"):format(join) or seat.device_name
end

local function use_colour(hex)
  local function level(at) return tonumber(hex:sub(at, at + 1), 16) / 255 end
  love.graphics.setColor(level(2), level(4), level(6))
end

local function write(text, font, colour, x, y, width, align)
  love.graphics.setFont(fonts[font])
  use_colour(colour)
  love.graphics.printf(text, math.floor(x), math.floor(y), width, align or "center")
end

local function panel(x, y, width, height, fill, edge)
  use_colour(fill)
  love.graphics.rectangle("fill", x, y, width, height, 12)
  use_colour(edge)
  love.graphics.setLineWidth(3)
  love.graphics.rectangle("line", x, y, width, height, 12)
end

local function draw_seat(seat)
  local step = (ARENA.right - ARENA.left + 12) / #seats.snapshot.seats
  local x, width = ARENA.left + step * (seat.seat - 1), step - 12
  local colour = seat.player and COLOURS[seat.seat] or DIM
  panel(x, 22, width, 94, FLOOR, seat.available and colour or LINE)
  write("Player " .. seat.seat, "text", colour, x + 12, 32, width - 24, "left")
  write(status_of(seat), "small", DIM, x + 12, 62, width - 24, "left")
  local runner = is_playing() and not seat.dropped_out and runners[seat.player]
  if runner then
    use_colour(colour)
    love.graphics.circle(seat.available and "fill" or "line", runner.x, runner.y, RADIUS)
    local ink = seat.available and NIGHT or colour
    write(tostring(seat.seat), "text", ink, runner.x - 20, runner.y - 11, 40)
  end
end

function love.draw()
  use_colour(NIGHT)
  love.graphics.rectangle("fill", 0, 0, WIDTH, HEIGHT)
  panel(ARENA.left, ARENA.top, ARENA.right - ARENA.left, ARENA.bottom - ARENA.top, FLOOR, LINE)
  for _, seat in ipairs(seats.snapshot.seats) do draw_seat(seat) end

  local title, colour, lines = banner()
  if title then
    local text = table.concat(lines, "\n")
    fonts.text:setLineHeight(1.4)
    local height = 112 + 31 * #select(2, fonts.text:getWrap(text, 660))
    local top = (ARENA.top + ARENA.bottom - height) / 2
    panel(130, top, 700, height, NIGHT, colour)
    write(title, "title", colour, 150, top + 24, 660)
    write(text, "text", INK, 150, top + 92, 660)
  end

  local lead = seats.snapshot.lead
  if notice then
    write(notice, "small", GOLD, 0, 568, WIDTH)
  elseif lead and not title then
    local rules = "The left stick moves, and %s rumbles. Player %d: %s ends the match."
    local text = rules:format(seats:label(lead, "west"), lead, seats:label(lead, "start"))
    write(text, "small", DIM, 0, 568, WIDTH)
  end

  -- A script for `padseatctl simulate` can wait for these lines with `expect output`.
  if (title or "Playing") ~= shown_title then
    shown_title = title or "Playing"
    print(shown_title)
  end
end
