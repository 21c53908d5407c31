# scripts/package fills this in, and stages the tree.
# Nothing in the tree needs stripping, compressing or compiling.
%global __os_install_post %{nil}
Name: padseatd
Version: @VERSION@
Release: 1
Summary: Console-style controller seats for a couch PC
License: MIT AND Zlib
Group: System/Daemons
Packager: @PACKAGER@
BuildArch: noarch
AutoReqProv: no
Requires: python(abi) = @PYTHON_VERSION@, @LIBRARIES@
Requires: systemd, systemd-udev, polkit, dbus
Requires(post,preun): python3, systemd, findutils
Recommends: python3-pygame, fontconfig, bluez, dbus-daemon

%description
Press a button and you are player 2. When your pad sleeps, dies or is
unplugged, you are still player 2 on its return. Games get a stable virtual
pad for each seat, and can follow the seats on the system bus.

%install
cp -a %{tree}/. %{buildroot}

%post
@HOOKS@

if [ "$1" = 1 ]; then post_install; else post_upgrade; fi

%preun
@HOOKS@

[ "$1" != 0 ] || pre_remove

%files -f %{file_list}
%dir /etc/padseatd
%dir /usr/share/doc/padseatd
%license /usr/share/licenses/padseatd
@SITE@/padseatd
@SITE@/padseatd-@VERSION@.dist-info

%changelog
* @DATE@ @PACKAGER@ - @VERSION@-1
- Built from the project's checkout.
