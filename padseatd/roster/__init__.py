"""Who sits where. Pure: nothing here touches a device, a socket or a clock.

A command is a function of the `Ledger`. `Roster.run` gives it the time, lets it change the
state, and then draws the consequences (lead, session end). Every change is published as an
event that carries its own patch to the snapshot, so a client that applies the events to a
snapshot cannot drift.

    presence   devices arrive, leave and change
    links      a pad that is connected twice is one device
    pairing    so are two Joy-Cons
    battery    levels and warnings
    seating    join, leave, assign, swap and their kin
    matching   which seat a device has a claim to, and why
    gestures   button presses become joins, take-overs and leaves
    advice     what to press, by asking `matching`
    way_back   how a lost seat returns
    explain    all of that in words
    sessions   a game's hold on the roster
    events     what comes of it all

Commands check everything before they change anything, so a refusal changes nothing.
"""
