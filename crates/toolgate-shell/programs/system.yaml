# The machine itself: its services, processes, users, settings and network.

systemctl:
  flags: { plain: "-q --quiet, --no-pager, --now, -f --force, -t --type=, --state=", unsafe: "--user, -H --host=" }
  commands: { start stop restart reload enable disable mask status: { operands: [text] } }
  does: { query: "$, status|show|cat|is-*|list-*|get-default", otherwise: system }
  tests: [systemctl status nginx => query, systemctl --user restart api => system]
# One approval of these says nothing about the next use.
shutdown reboot halt poweroff pkill killall: { operands: [unsafe], does: system, tests: [pkill node => system] }
service:
  operands: [unsafe]
  does: { query: "* status, --status-all", otherwise: system }
  tests: [service nginx status => query, service nginx stop => system]
printenv: { operands: [unsafe], does: reveal, tests: [printenv => reveal, printenv PATH => query, printenv API_TOKEN => reveal] }
ps: { operands: [text], does: { query: "**", reveal: "e|eww*|auxe*|auxwwe|axe*, -E" }, tests: [ps -p "$PID" => query, ps eww 4242 => query reveal] }
pgrep top lsof netstat: { operands: [text], does: query, tests: ["lsof -i :3000 => query"] }
ss: { operands: [text], does: { system: -K|--kill, otherwise: query }, tests: [ss -ltnp => query, ss -K dst 10.0.0.1 => system] }
nvidia-smi:
  flags: { plain: "-pm --persistence-mode=, -pl --power-limit=, -ac --applications-clocks=, -lgc --lock-gpu-clocks=, -mig --multi-instance-gpu=" }
  operands: [text]
  does: { system: "-r|--gpu-reset|-pm|-pl|-ac|-lgc|-mig|-e|--compute-mode, -c !dmon !pmon, mig|drain", otherwise: query }
  tests: [nvidia-smi -L => query, nvidia-smi -pl 200 => system]
getent: { operands: [text], does: { query: "**", reveal: "*shadow" }, tests: [getent hosts db => query, getent shadow => query reveal] }
? >-
  pidof pstree htop vmstat iostat mpstat vm_stat w last lsblk blkid findmnt lsusb lspci lsmod modinfo lshw lsb_release lsattr getfacl getcap getenforce
  sw_vers system_profiler ioreg systemd-analyze sensors tasklist systeminfo where lvs vgs pvs lvdisplay vgdisplay pvdisplay iptables-save
: { does: query, tests: [lsblk -f => query] }
fuser: # Freeing a port ends one process, as killing by id does.
  does: { build: "*/tcp -k", system: "-k !*/tcp", otherwise: query }
  tests: [fuser 3000/tcp => query, fuser -k 3000/tcp => build, fuser -km /home => system]
taskkill tskill: { does: { build: "** */pid !*/im !*/fi", otherwise: system }, tests: [taskkill /F /PID 4242 => build, taskkill /F /IM node.exe => system] }
journalctl dmesg:
  does: { system destroy: --vacuum-*|--clear|--read-clear|-C, system: --rotate|--flush, otherwise: query }
  tests: [journalctl -u api -n 50 => query, journalctl --vacuum-time=1d => system destroy]

# With no verb, or with one that looks, these only tell the state of the machine.
? >-
  launchctl defaults loginctl timedatectl hostnamectl localectl resolvectl networkctl supervisorctl rc-service rc-update ufw csrutil fdesetup
  tmutil sc reg bcdedit virsh vboxmanage tailscale
: does:
    query: $ !--reset, status|list|list-*|list*s|print*|read*|show*|query*|domains|find|tail|dominfo|dumpxml|ip|netcheck|ping|/enum, app list
    system destroy: delete*|undefine|unregistervm|vol-delete|reset
    otherwise: system
  tests: [launchctl list => query, ufw disable => system, reg delete 'HKCU\Software\Acme' /f => system destroy]
sysctl: { does: { system: "-w|-p|--write|--load|--system, ** *=*", otherwise: query }, tests: [sysctl -n hw.ncpu => query, sysctl vm.swappiness=1 => system] }
ip:
  flags: { plain: "-br -brief, -j -json, -4, -6, -o, -s, -c" }
  does: { query: "* $ !-b, * show|list|ls|get, a|addr|r|route s", otherwise: system }
  tests: [ip -br addr => query, ip route get 10.0.0.1 => query, ip link set eth0 down => system]
ifconfig ipconfig route arp:
  does: { system: "-d|-s|-F, ** up|down|add|del*|change|flush|set|netmask|mtu|inet|*alias|/release*|/renew*|/flush*, * *.*.*.* !get", otherwise: query }
  tests: [ifconfig en0 => query, ifconfig en0 down => system]
iptables ip6tables:
  does: { query: -L|-S|--list|--list-rules !-Z, otherwise: system }
  tests: [iptables -L -n => query, iptables -F => system]
nft nmcli netsh firewall-cmd schtasks wmic net dscl pmset:
  does:
    query: "** list|show|status|get|/query, --list-*|--get-*|--state"
    system: "** delete|call|set|add|flush|/add|/delete"
    otherwise: system
  tests: [nft list ruleset => query, nft flush ruleset => system]
? >-
  useradd usermod userdel adduser deluser groupadd groupmod groupdel addgroup gpasswd passwd chpasswd chsh chage visudo sysadminctl dseditgroup
  modprobe insmod rmmod kextload kextunload swapon swapoff setenforce chattr telinit kexec killall5 update-grub grub-install efibootmgr nvram
  iptables-restore pfctl ifdown ifup spctl tccutil systemsetup networksetup setx takeown icacls regedit dism update-rc.d chkconfig
: { does: system, tests: [userdel -r dev => system] }
init: { does: { system: 0|1|6 $, otherwise: task }, tests: [init 0 => system, bin/init => build] } # Also a name for a project's script.
nginx apachectl apache2ctl httpd caddy certbot:
  does: { query: "-t|-T|-v|-V|-S|-M, configtest|status|validate|certificates|version", system destroy: delete|revoke, otherwise: system }
  tests: [nginx -t => query, nginx -s reload => system, certbot revoke --cert-name shop => system destroy]
pm2:
  does:
    query: list|ls|status|logs|show|describe|info|jlist
    build: start|stop|restart|reload|delete
    deploy: deploy
    system: kill|startup|unstartup|save, stop|restart|reload|delete all
    reveal: env
  tests: [pm2 ls => query, pm2 restart api => build, pm2 deploy production => deploy, pm2 delete all => build system, pm2 env 0 => reveal]
open xdg-open wslview: # Anything else may be a program, or be handled by one.
  does: { build: "http://localhost*|http://127.0.0.1*|.|*.html|*.pdf|*.png|*.jpg|*.svg|*.md|*.xcodeproj|*.xcworkspace $" }
  tests: [open coverage/index.html => build, open Installer.app => unknown]

toolgate:
  flags: # A store is a file or a database's URL.
    plain: "--json, -h --help, -V --version, --label=, -n --limit=, --after="
    read: "--layer=, --untrusted-layer=, --store="
    remote: --store=
  commands:
    check test: { kind: transparent, flags: { plain: --strict }, operands: [read] }
    replay calibrate suggest:
      { kind: transparent, flags: { write: --html=, read: --against= }, operands: [read] }
    explain:
      kind: transparent
      flags: { plain: "--tool=, --args=, --server=, --workspace=, --cwd=, --vars=, --facts=" }
      operands: [read, text]
    profiles schema completions help status: { kind: transparent, operands: [text] }
    pending: { kind: transparent, flags: { plain: "--role=, --approved" }, operands: [text] }
    log:
      kind: transparent
      flags: { plain: "--since=, --until=, --verdict=, --rule=, --differs, --here, --summary, --sessions" }
      operands: [text]
    approve refuse allow trust init import hook mcp eval prune pause resume fleet: {}
