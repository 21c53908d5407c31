"""Gives games what `plan` says that they should see: virtual pads, with the real ones hidden."""

import asyncio
from contextlib import suppress

import structlog

from padseatd.daemon import pad_nodes
from padseatd.daemon.controller import Context
from padseatd.daemon.hiding import Hiding
from padseatd.daemon.overrides import Overrides
from padseatd.daemon.plan import Health, Plan, plan_for
from padseatd.outputs.pace import PACE
from padseatd.outputs.virtual_pads import VirtualPads
from padseatd.roster import roster
from padseatd.system.lease import Lease
from padseatd.tasks import Reconciler

log = structlog.get_logger()

PATIENCE = 20.0
"""This is long enough for eight pads to go and come, a second apart."""


class Presenter:
    def __init__(
        self,
        context: Context,
        virtual_pads: VirtualPads,
        hiding: Hiding,
        lease: Lease,
        overrides: Overrides,
    ) -> None:
        self._context = context
        self._dispatcher = context.dispatcher
        self._virtual_pads = virtual_pads
        self._hiding = hiding
        self._lease = lease
        self._overrides = overrides
        self._node_teller = Reconciler(self._tell_nodes)
        self._handover = Reconciler(self._hand_over)
        self._direct = False
        """Whether the last handover gave games the physical pads."""
        self._running = False
        """Until the devices have been found, the roster says nothing about what is needed."""

    @property
    def plan(self) -> Plan:
        health = Health(self._virtual_pads.usable, self._lease.trusted)
        ledger = self._dispatcher.ledger
        return plan_for(self._context.config, ledger, self._overrides.wishes, health)

    def start(self) -> None:
        self._running = True
        self._node_teller.request()
        self.choose_kind()

    def update(self, plan: Plan) -> None:
        if not self._running or plan.hide is None:
            return
        if plan.direct != self._direct:
            self._handover.request()
        else:
            self._virtual_pads.want(plan.pads)
            self._hiding.want(plan.hide)

    def choose_kind(self) -> None:
        if kind := self.plan.kind:
            self._virtual_pads.choose(kind)
        self._dispatcher.refresh()

    def overrides_changed(self, kind_changed: bool) -> None:
        if kind_changed:
            log.info(f"games get {self.plan.kind or 'the physical'} pads")
            self.choose_kind()
        self._dispatcher.refresh()

    def devices_changed(self) -> None:
        self._hiding.work.request()
        self._virtual_pads.announced.set()
        self._node_teller.request()

    def virtual_pads_changed(self) -> None:
        self._withdraw_nodes()
        self._dispatcher.refresh()
        self._node_teller.request()

    def trust_changed(self) -> None:
        self._hiding.start_afresh()
        self._dispatcher.refresh()

    async def settled(self, timeout: float = PATIENCE) -> None:
        """Wait until games see what the plan says, and the roster has the virtual pads' nodes."""
        works = (self._handover, self._virtual_pads.work, self._hiding.work, self._node_teller)
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                for work in works:
                    self._dispatcher.flush()
                    while work.busy:
                        await work.done()
                        self._dispatcher.flush()

    async def restore_pads(self, timeout: float) -> None:
        """Open every hidden pad, and hide no more."""
        self._running = False
        self._hiding.want(False)
        await self._hiding.work.done(timeout)

    async def _hand_over(self) -> None:
        """Take one set of pads from running programs before they get the other, for Wine's sake."""
        plan, pads = self.plan, self._virtual_pads
        if self._running and plan.direct and not self._direct and pads.pads:
            pads.want(plan.pads)
            await pads.work.done()
            await asyncio.sleep(PACE)
        elif self._running and self._direct and plan.hide:
            self._hiding.want(True)
            await self._hiding.withdraw_from_programs(PACE)
        self._direct = plan.direct
        self._dispatcher.refresh()

    def _withdraw_nodes(self) -> None:
        """A removed pad's nodes may go to any other device, so this cannot wait for the rest."""
        told = self._dispatcher.ledger.state.virtual_pads
        left = {made.seat: told[made.seat] for made in self._virtual_pads.pads if made.seat in told}
        if self._running and left != told:
            self._dispatcher.run(roster.set_virtual_pads, left)

    async def _tell_nodes(self) -> None:
        await self._virtual_pads.work.done()  # Pads that are made together give one event.
        nodes = pad_nodes.nodes_of(self._virtual_pads, self._context.backend.files)
        if self._running and nodes != self._dispatcher.ledger.state.virtual_pads:
            self._dispatcher.run(roster.set_virtual_pads, nodes)
