<?xml version="1.0" encoding="UTF-8"?>
<!-- Kodi finds a pad's map by its name and its counts of buttons and axes. This is the map for a
     virtual pad of padseatd that has spare buttons after the eleven of an Xbox 360 pad. -->
<buttonmap>
  <device name="Microsoft X-Box 360 pad" provider="linux" buttoncount="43" axiscount="8">
    <controller id="game.controller.default">
      <feature name="a" button="0"/>
      <feature name="b" button="1"/>
      <feature name="x" button="2"/>
      <feature name="y" button="3"/>
      <feature name="leftbumper" button="4"/>
      <feature name="rightbumper" button="5"/>
      <feature name="back" button="6"/>
      <feature name="start" button="7"/>
      <feature name="guide" button="8"/>
      <feature name="leftthumb" button="9"/>
      <feature name="rightthumb" button="10"/>
      <feature name="lefttrigger" axis="+2"/>
      <feature name="righttrigger" axis="+5"/>
      <feature name="left" axis="-6"/>
      <feature name="right" axis="+6"/>
      <feature name="up" axis="-7"/>
      <feature name="down" axis="+7"/>
      <feature name="leftstick">
        <left axis="-0"/>
        <right axis="+0"/>
        <up axis="-1"/>
        <down axis="+1"/>
      </feature>
      <feature name="rightstick">
        <left axis="-3"/>
        <right axis="+3"/>
        <up axis="-4"/>
        <down axis="+4"/>
      </feature>
    </controller>
  </device>
</buttonmap>
