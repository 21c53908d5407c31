"""Runs a game in the real LÖVE, and lets a test ask it things between two frames."""

import json
import os
import shutil
import subprocess
import sysconfig
import threading
from itertools import count
from pathlib import Path

from tests.waiting import DEADLINE, eventually

EXAMPLE = Path(__file__).parents[2] / "examples/love"

# This goes after the game's own main.lua. It writes its answers itself, so that the module's JSON
# is not tested against itself.
SPY = r"""
do
  io.stdout:setvbuf("line")
  function love.errorhandler(message) print("error: " .. debug.traceback(message)) end
  local function literal(value)
    if type(value) == "table" then
      local parts = {}
      for index = 1, #value do parts[index] = literal(value[index]) end
      return "[" .. table.concat(parts, ",") .. "]"
    elseif type(value) == "string" then
      local function escape(character) return ("\\u%04x"):format(character:byte()) end
      return '"' .. value:gsub('[%c"\\]', escape) .. '"'
    end
    return value == nil and "null" or tostring(value)
  end
  local texts, draw, update = {}, love.draw, love.update
  if love.graphics then
    for _, name in ipairs({ "print", "printf" }) do
      local real = love.graphics[name]
      love.graphics[name] = function(text, ...) table.insert(texts, text) real(text, ...) end
    end
    function love.draw() texts = {} draw() end
  end
  function love.update(seconds)
    update(seconds)
    local path = love.filesystem.getSource() .. "/question.lua"
    local question = loadfile(path)
    if question then
      os.remove(path)
      print("answer: " .. literal(question(seats, texts)))
    end
    love.timer.sleep(0.02)
  end
end
"""


class LoveGame:
    """With `source`, that is main.lua in place of the example's. It must have a local `seats`."""

    def __init__(self, folder, environment, source=None, conf=None):
        self.folder = shutil.copytree(EXAMPLE, folder)
        (folder / "main.lua").write_text((source or (EXAMPLE / "main.lua").read_text()) + SPY)
        if conf:
            (folder / "conf.lua").write_text(conf)
        path = f"{sysconfig.get_path('scripts')}:{os.environ['PATH']}"
        self.process = subprocess.Popen(
            [shutil.which("love"), folder],
            env=os.environ | {"PATH": path, "HOME": str(folder)} | environment,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.lines, self._asked = [], count()
        self._reader = threading.Thread(target=self.lines.extend, args=[self.process.stdout])
        self._reader.start()

    def ask(self, expression):
        """The value of a Lua expression, which may use `seats` and the last frame's `texts`."""
        (self.folder / "next.lua").write_text(f"local seats, texts = ...\nreturn {expression}")
        (self.folder / "next.lua").rename(self.folder / "question.lua")
        number = next(self._asked)

        def answers():
            assert self._reader.is_alive(), "".join(self.lines)
            return [line for line in self.lines if line.startswith("answer: ")][number:]

        return json.loads(eventually(answers, lambda: self.lines)[0].removeprefix("answer: "))

    def until(self, expression, value=True):
        eventually(lambda: self.ask(expression) == value, lambda: self.ask(expression))

    def sees(self, text):
        """Wait until the text is on the screen, and return all that is."""

        def screen():
            return "\n".join(self.ask("texts"))

        return eventually(lambda: text in (shown := screen()) and shown, screen)

    def screenshot(self, path):
        save = f'io.open([[{path}]], "wb"):write(image:encode("png"):getString()) collectgarbage()'
        self.ask(f"love.graphics.captureScreenshot(function(image) {save} end)")
        self.ask("nil")

    def quit(self):
        self.process.terminate()  # SDL makes a quit event of it.
        return self.process.wait(DEADLINE)

    def close(self):
        with self.process:
            self.process.kill()
            self._reader.join()
