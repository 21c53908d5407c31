// A lobby through `padseatctl bridge`. It starts a match once two have joined, and ends at Start.
const { spawn } = require("node:child_process");
const readline = require("node:readline");

const bridge = spawn("padseatctl", ["bridge"], { stdio: ["pipe", "pipe", "inherit"] });
const call = (name, args) => bridge.stdin.write(JSON.stringify({ call: name, args }) + "\n");
bridge.on("exit", (status) => (process.exitCode = status));

readline.createInterface({ input: bridge.stdout }).on("line", (line) => {
  const message = JSON.parse(line);
  if (bridge.stdin.writableEnded) return;
  if (message.type === "error") console.error(message.error, message.message);
  if (message.type === "snapshot") {
    call("open_session", { name: "Lobby", max_players: 2 });
    for (const { seat } of message.snapshot.seats) call("open_input", { seat });
  }
  if (message.event === "SessionOpened" || message.event === "PlayerJoined") {
    const players = message.snapshot.seats.filter((seat) => seat.player);
    console.log(`${players.length} in the lobby`);
    if (players.length === 2) call("session.prepare");
  }
  if (message.event === "PhaseChanged") console.log(`the match is ${message.details.phase}`);
  if (message.type === "input" && message.pressed.includes("west")) {
    console.log(`player ${message.seat} fires towards ${message.left_stick}`);
    call("rumble", { seat: message.seat, strong: 1, weak: 0, seconds: 0.2 });
  }
  if (message.type === "input" && message.pressed.includes("start")) bridge.stdin.end();
});
