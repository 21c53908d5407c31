<!DOCTYPE node PUBLIC "-//freedesktop//DTD D-BUS Object Introspection 1.0//EN"
  "http://www.freedesktop.org/standards/dbus/1.0/introspect.dtd">
<!-- The contract of org.padseatd.Seats1. dbus.md says what each member means. -->
<node>
  <interface name="org.padseatd.Seats1.Manager">
    <method name="GetSnapshot">
      <arg name="snapshot" type="a{sv}" direction="out"/>
    </method>
    <method name="ListDevices">
      <arg name="devices" type="aa{sv}" direction="out"/>
    </method>
    <method name="Explain">
      <arg name="entries" type="aa{sv}" direction="out"/>
    </method>
    <method name="Swap">
      <arg name="first" type="u" direction="in"/>
      <arg name="second" type="u" direction="in"/>
    </method>
    <method name="Reorder">
      <arg name="players" type="as" direction="in"/>
    </method>
    <method name="Reset">
      <arg name="force" type="b" direction="in"/>
    </method>
    <method name="OpenSession">
      <arg name="name" type="s" direction="in"/>
      <arg name="options" type="a{sv}" direction="in"/>
      <arg name="session" type="o" direction="out"/>
      <arg name="token" type="s" direction="out"/>
    </method>
    <method name="AttachSession">
      <arg name="token" type="s" direction="in"/>
      <arg name="session" type="o" direction="out"/>
    </method>
    <method name="ResumeSession">
      <arg name="token" type="s" direction="in"/>
      <arg name="session" type="o" direction="out"/>
    </method>
    <method name="Intercept">
      <arg name="name" type="s" direction="in"/>
      <arg name="options" type="a{sv}" direction="in"/>
    </method>
    <method name="OpenRecording">
      <arg name="recording" type="h" direction="out"/>
    </method>
    <method name="OverridePads">
      <arg name="options" type="a{sv}" direction="in"/>
    </method>
    <method name="GetPadKind">
      <arg name="kind" type="a{sv}" direction="out"/>
    </method>
    <method name="SetPadKind">
      <arg name="kind" type="s" direction="in"/>
    </method>
    <method name="PowerOffAll"/>
    <method name="OpenPairing">
      <arg name="seconds" type="d" direction="in"/>
      <arg name="window" type="h" direction="out"/>
    </method>
    <method name="ListPairedPads">
      <arg name="pads" type="aa{sv}" direction="out"/>
    </method>
    <method name="ForgetPad">
      <arg name="address" type="s" direction="in"/>
    </method>
    <method name="SaveMapping">
      <arg name="line" type="s" direction="in"/>
    </method>
    <method name="Reload"/>
    <signal name="PlayerJoined">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <signal name="PlayerLeft">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <signal name="PlayerDroppedOut">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <signal name="PlayerRejoined">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <signal name="JoinRefused">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <signal name="LeaveRefused">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <signal name="DeviceLost">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <signal name="DeviceRegained">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <signal name="DeviceAssigned">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <signal name="DeviceUnassigned">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <signal name="DevicesChanged">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <signal name="SeatsSwapped">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <signal name="SeatChanged">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <signal name="LeadChanged">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <signal name="BatteryLow">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <signal name="PowerOffSoon">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <signal name="SettingsChanged">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <signal name="SessionOpened">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <signal name="SessionClosed">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <signal name="SessionChanged">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <signal name="PhaseChanged">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <signal name="HostLost">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <signal name="HostChanged">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <signal name="MemberAttached">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <signal name="MemberDetached">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <signal name="InterceptionChanged">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <signal name="ScreenRequested">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <signal name="GuidePressed">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <signal name="ButtonsChanged">
      <arg name="revision" type="t"/>
      <arg name="seat" type="u"/>
      <arg name="player" type="s"/>
      <arg name="details" type="a{sv}"/>
    </signal>
    <property name="Version" type="s" access="read"/>
    <property name="Revision" type="t" access="read"/>
    <property name="SeatCount" type="u" access="read"/>
    <property name="Lead" type="u" access="read"/>
    <property name="Joinable" type="b" access="read"/>
    <property name="Session" type="o" access="read"/>
    <property name="Gestures" type="a{sv}" access="read"/>
    <property name="Interception" type="a{sv}" access="read"/>
    <property name="Playing" type="b" access="read"/>
  </interface>
  <interface name="org.padseatd.Seats1.Seat">
    <method name="OpenInput">
      <arg name="stream" type="h" direction="out"/>
    </method>
    <method name="OpenStream">
      <arg name="options" type="a{sv}" direction="in"/>
      <arg name="stream" type="h" direction="out"/>
    </method>
    <method name="SubscribeInput"/>
    <method name="UnsubscribeInput"/>
    <method name="Assign">
      <arg name="source" type="s" direction="in"/>
    </method>
    <method name="Unassign"/>
    <method name="Leave"/>
    <method name="DropOut"/>
    <method name="Rejoin"/>
    <method name="SetSelection">
      <arg name="selection" type="s" direction="in"/>
    </method>
    <method name="Rumble">
      <arg name="strong" type="q" direction="in"/>
      <arg name="weak" type="q" direction="in"/>
      <arg name="milliseconds" type="u" direction="in"/>
    </method>
    <method name="SetLight">
      <arg name="colour" type="s" direction="in"/>
    </method>
    <method name="Identify"/>
    <method name="PowerOff"/>
    <signal name="Input">
      <arg name="flags" type="u"/>
      <arg name="seat" type="u"/>
      <arg name="sequence" type="t"/>
      <arg name="microseconds" type="t"/>
      <arg name="buttons" type="u"/>
      <arg name="left_x" type="n"/>
      <arg name="left_y" type="n"/>
      <arg name="right_x" type="n"/>
      <arg name="right_y" type="n"/>
      <arg name="left_trigger" type="q"/>
      <arg name="right_trigger" type="q"/>
    </signal>
    <property name="Seat" type="u" access="read"/>
    <property name="Player" type="s" access="read"/>
    <property name="Link" type="s" access="read"/>
    <property name="DroppedOut" type="b" access="read"/>
    <property name="Available" type="b" access="read"/>
    <property name="Device" type="s" access="read"/>
    <property name="DeviceName" type="s" access="read"/>
    <property name="KeySet" type="s" access="read"/>
    <property name="Selection" type="s" access="read"/>
    <property name="Role" type="s" access="read"/>
    <property name="Problem" type="s" access="read"/>
    <property name="Battery" type="i" access="read"/>
    <property name="PadType" type="s" access="read"/>
    <property name="Labels" type="a{ss}" access="read"/>
    <property name="Capabilities" type="as" access="read"/>
    <property name="Charging" type="b" access="read"/>
    <property name="Colour" type="s" access="read"/>
    <property name="Nodes" type="as" access="read"/>
    <property name="PartNodes" type="as" access="read"/>
    <property name="ClaimedBy" type="s" access="read"/>
    <property name="ReturnsBy" type="s" access="read"/>
    <property name="ReturnHint" type="s" access="read"/>
    <property name="ExpiresAt" type="d" access="read"/>
  </interface>
  <interface name="org.padseatd.Seats1.Device">
    <method name="Enable"/>
    <method name="Disable"/>
    <method name="Describe">
      <arg name="description" type="a{sv}" direction="out"/>
    </method>
    <method name="OpenRawInput">
      <arg name="stream" type="h" direction="out"/>
    </method>
    <method name="PowerOff"/>
    <property name="Id" type="s" access="read"/>
    <property name="Arrival" type="u" access="read"/>
    <property name="Name" type="s" access="read"/>
    <property name="Kind" type="s" access="read"/>
    <property name="Node" type="s" access="read"/>
    <property name="Nodes" type="as" access="read"/>
    <property name="Bus" type="u" access="read"/>
    <property name="Vendor" type="u" access="read"/>
    <property name="Product" type="u" access="read"/>
    <property name="Driver" type="s" access="read"/>
    <property name="Layout" type="s" access="read"/>
    <property name="Sources" type="as" access="read"/>
    <property name="Managed" type="b" access="read"/>
    <property name="Enabled" type="b" access="read"/>
    <property name="Eligible" type="b" access="read"/>
    <property name="Cause" type="s" access="read"/>
    <property name="Note" type="s" access="read"/>
    <property name="TrustedSerial" type="b" access="read"/>
    <property name="Battery" type="i" access="read"/>
    <property name="Seat" type="u" access="read"/>
    <property name="PadType" type="s" access="read"/>
    <property name="Charging" type="b" access="read"/>
    <property name="Rule" type="s" access="read"/>
    <property name="Guessed" type="b" access="read"/>
    <property name="Spares" type="as" access="read"/>
  </interface>
  <interface name="org.padseatd.Seats1.Session">
    <method name="Prepare">
      <arg name="run_id" type="s" direction="out"/>
    </method>
    <method name="Activate"/>
    <method name="ClaimSeats">
      <arg name="seats" type="au" direction="in"/>
    </method>
    <method name="Heartbeat">
      <arg name="seconds" type="d" direction="out"/>
    </method>
    <method name="Release"/>
    <method name="Detach"/>
    <method name="Close">
      <arg name="all_leave" type="b" direction="in"/>
    </method>
    <method name="SetOptions">
      <arg name="options" type="a{sv}" direction="in"/>
    </method>
    <method name="SetMode">
      <arg name="mode" type="s" direction="in"/>
    </method>
    <method name="SetMap">
      <arg name="map" type="s" direction="in"/>
    </method>
    <method name="SetRole">
      <arg name="seat" type="u" direction="in"/>
      <arg name="role" type="s" direction="in"/>
    </method>
    <property name="Id" type="s" access="read"/>
    <property name="Name" type="s" access="read"/>
    <property name="User" type="u" access="read"/>
    <property name="Host" type="s" access="read"/>
    <property name="Members" type="as" access="read"/>
    <property name="Phase" type="s" access="read"/>
    <property name="Locked" type="b" access="read"/>
    <property name="Muted" type="b" access="read"/>
    <property name="RunId" type="s" access="read"/>
    <property name="Mode" type="s" access="read"/>
    <property name="Map" type="s" access="read"/>
    <property name="Options" type="a{sv}" access="read"/>
  </interface>
  <interface name="org.padseatd.Seats1.Simulator">
    <method name="Plug">
      <arg name="description" type="a{sv}" direction="in"/>
      <arg name="options" type="a{sv}" direction="in"/>
      <arg name="device" type="s" direction="out"/>
      <arg name="events" type="h" direction="out"/>
    </method>
    <method name="OpenPart">
      <arg name="device" type="s" direction="in"/>
      <arg name="part" type="s" direction="in"/>
      <arg name="events" type="h" direction="out"/>
    </method>
    <method name="Unplug">
      <arg name="device" type="s" direction="in"/>
    </method>
    <method name="Update">
      <arg name="device" type="s" direction="in"/>
      <arg name="conditions" type="a{sv}" direction="in"/>
    </method>
    <method name="Inspect">
      <arg name="device" type="s" direction="in"/>
      <arg name="outputs" type="a{sv}" direction="out"/>
    </method>
    <method name="InspectVirtualPad">
      <arg name="seat" type="u" direction="in"/>
      <arg name="outputs" type="a{sv}" direction="out"/>
    </method>
    <method name="RumbleVirtualPad">
      <arg name="seat" type="u" direction="in"/>
      <arg name="strong" type="q" direction="in"/>
      <arg name="weak" type="q" direction="in"/>
    </method>
    <method name="Sync"/>
    <method name="Advance">
      <arg name="seconds" type="d" direction="in"/>
    </method>
  </interface>
</node>
