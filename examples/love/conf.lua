function love.conf(settings)
  settings.window.title = "Lobby"
  settings.window.width, settings.window.height = 960, 600
  settings.modules.audio = false
end
