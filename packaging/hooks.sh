# What every package does around its files. pacman calls these by name.
# shellcheck shell=sh

post_install() {
  # The files of `padseatctl install` would shadow ours. Its daemon runs on until the restart.
  /usr/bin/python3 -I -m padseatd.cli uninstall --replaced
  systemctl --quiet --no-reload enable padseatd.service
  systemctl --quiet --global enable padseatd-notify.service
  refresh restart
}

post_upgrade() {
  refresh try-restart
}

pre_remove() {
  # Stopping the last unit restores the pads, and needs our code and udev rules to be there still.
  if [ -d /run/systemd/system ]; then
    on_desktops stop
    for unit in padseatd padseatd-hide padseatd-restore; do
      systemctl stop "$unit.service" || true
    done
    systemctl reset-failed 'padseatd*' || true
  fi
  systemctl --quiet --no-reload disable padseatd.service || true
  systemctl --quiet --global disable padseatd-notify.service || true
  forget_bytecode
  rmdir /var/lib/padseatd 2>/dev/null || true
}

refresh() {
  # The sandbox cannot write bytecode, and without it players wait longer after a restart.
  forget_bytecode
  /usr/bin/python3 -I -m compileall -q @SITE@/padseatd
  systemd-sysusers padseatd.conf
  [ -d /run/systemd/system ] || return 0
  systemctl daemon-reload
  udevadm control --reload || true
  busctl call org.freedesktop.DBus /org/freedesktop/DBus org.freedesktop.DBus ReloadConfig || true
  # The helper too, or old code would go on running as root. The pads stay hidden meanwhile.
  systemctl "$1" padseatd.service padseatd-hide.service ||
    echo "padseatd did not start; 'journalctl -u padseatd' has the cause" >&2
  on_desktops restart
}

forget_bytecode() {
  find @SITE@/padseatd -name '*.pyc' -delete -o -name __pycache__ -empty -delete
}

on_desktops() {
  for folder in /run/user/[0-9]*; do
    manager="--machine=${folder##*/}@"
    if systemctl --user "$manager" --quiet is-active graphical-session.target 2>/dev/null; then
      systemctl --user "$manager" daemon-reload || true
      systemctl --user "$manager" "$1" padseatd-notify.service || true
    fi
  done
}
