#!/usr/bin/env bash
# Installs or upgrades thermogait from this checkout, as a systemd service. Run it as root.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
program=/opt/thermogait
site=/var/lib/thermogait

if [ ! -f "$site/site.toml" ] && [ $# -ne 1 ]; then
    echo "usage: $0 \"Why this site identifies people\"" >&2
    exit 2
fi
id thermogait >/dev/null 2>&1 ||
    useradd --system --user-group --groups video --home-dir "$site" --shell /usr/sbin/nologin thermogait
install -d -o thermogait -g thermogait -m 700 "$site"

# Each version is built beside the last, so a failure here leaves the running one as it is.
umask 022
mkdir -p "$program.d"
fresh=$(mktemp -d "$program.d/$(date +%F).XXXX")
chmod 755 "$fresh"
trap 'rm -rf "$fresh"' ERR
"${PYTHON:-/usr/bin/python3}" -m venv "$fresh"
"$fresh/bin/pip" install --quiet "$here/.."
[ -f "$site/site.toml" ] || runuser -u thermogait -- "$fresh/bin/thermogait" init "$site" --purpose "$1"
runuser -u thermogait -- "$fresh/bin/thermogait" check --settings --site "$site"
trap - ERR

install -D -m 644 -t /etc/systemd/system "$here/thermogait.service"
install -D -m 644 -t /etc/udev/rules.d "$here/70-thermogait.rules"
udevadm control --reload
udevadm trigger --action=add --subsystem-match=usb --subsystem-match=video4linux
systemctl daemon-reload
systemctl stop thermogait
ln -sfn "$fresh" "$program"
systemctl enable --now thermogait
find "$program.d" -mindepth 1 -maxdepth 1 ! -path "$fresh" -exec rm -rf {} +
echo "Running. Its settings are $site/site.toml."
