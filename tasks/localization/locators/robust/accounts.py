"""Which accounts of a spread are worth trying, and how likely each is beforehand."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from spreadlab.tasks.localization.locators.robust.cascade import cascade
from spreadlab.tasks.localization.locators.robust.chance import chance
from spreadlab.tasks.localization.locators.robust.hops.hop_by_hop import hop_by_hop
from spreadlab.tasks.localization.locators.robust.lists import hangs_together, list_evidence
from spreadlab.tasks.localization.locators.robust.order import Order, Verdict, log_mean
from spreadlab.tasks.localization.locators.robust.readings import LinkReading, totals
from spreadlab.tasks.localization.locators.robust.shortest_paths import (
    evidence_by_distance,
    shortest_paths,
)
from spreadlab.tasks.localization.locators.robust.travel import joins_populations, travel
from spreadlab.tasks.localization.observations import Observations

AccountName = Literal["hops", "travel", "cascade"]

# Leads over chance in evidence: the least that counts as an explanation, and one beyond doubt.
EXPLAINED, _CLEAR = 1.0, 8.0

# Log-odds beforehand, against plain hops.
_UNDECLARED_DIRECTION = -2.0
_TRAVEL_BY_FLOWS, _TRAVEL_BY_OTHER_WEIGHTS, _TRAVEL_WITHOUT_WEIGHTS = 6.0, -4.0, 1.5
_SCATTERED_CASCADE = -3.0
# Hops predict the many late reports of a wave a little better than travel does, but not its source.
_TRAVEL_PER_TIME = 0.2

# Shortest paths under each reading are first tried from this many observers.
_SCOUTS = 48
# Beyond this many links, an undeclared direction is not tried once plain hops are clear.
_LARGE = 200_000
# Unless weights look like flows, travel is tried on at most so many nodes: without, and with any.
_DISTRICTS, _TOWNS = 300, 3000
# A list of more than this share of the nodes is no cascade if it is scattered, or of populations.
_FEW = 0.05


class Account(NamedTuple):
    """One account under one reading of the links. `log_prior` is against plain hops."""

    name: AccountName
    reading: LinkReading
    verdict: Verdict
    log_prior: float

    @property
    def log_odds(self) -> float:
        return self.log_prior + self.verdict.evidence


class Inquiry:
    """One report, and what the accounts share of it. The first reading assumes the least.

    It is `contested` if its evidence will be set against that of another inquiry.
    """

    def __init__(
        self, readings: Sequence[LinkReading], report: Observations, contested: bool
    ) -> None:
        self.contested = contested
        self.readings, self.report, self.order = readings, report, Order.of(report)
        self.network = readings[0].network
        self.flows = [each for each in readings if each.network.weighting == "strength"]
        traffic = totals((self.flows or readings)[0].backward)
        self.of_list = list_evidence(self.order.nodes, traffic)
        self.of_populations = bool(self.flows) and joins_populations(self.flows[0].backward)
        # Nobody placed these observers, it seems: they are the nodes that take part in most things.
        self.of_the_busy = (
            not self.of_populations and report.beta is None and self.of_list > EXPLAINED
        )
        busy_source = 1.0 if self.of_populations else 0.5 * self.of_the_busy
        self.by_chance = chance(traffic, self.order, busy_source).given(self.of_list)

    def accounts(self, only: AccountName | None = None) -> list[Account]:
        """Those worth trying, or `only` one under each reading; the likeliest first."""
        tellers = {"hops": self._hops, "travel": self._travels, "cascade": self._cascades}
        found = [each for name in ([only] if only else self._plausible) for each in tellers[name]()]
        if not self.flows and found[-1].name == "travel":
            # With no weights, noisy hops look like travel, so hops keep at least as much say.
            found[0] = found[0]._replace(verdict=found[0].verdict.at_least(found[-1].log_odds))
        return self._looked_at_closely(sorted(found, key=lambda each: -each.log_odds))

    @cached_property
    def _plausible(self) -> list[AccountName]:
        worth_trying: dict[AccountName, bool] = {
            "hops": True,
            "cascade": not self.report.snapshot and self._may_be_cascade,
            "travel": self.of_populations or (not self.report.snapshot and self._may_be_travel),
        }
        return [name for name in worth_trying if worth_trying[name]]

    @property
    def _may_be_cascade(self) -> bool:
        if len(self.order.nodes) > _FEW * self.network.n_nodes:
            return not self.of_populations and self._hangs_together
        return self._hangs_together or (not self.of_the_busy and self._filter_fails)

    @property
    def _may_be_travel(self) -> bool:
        if self.flows:
            return self.network.n_nodes <= _TOWNS
        return self.network.n_nodes <= _DISTRICTS and self._filter_fails

    @cached_property
    def _hangs_together(self) -> bool:
        return hangs_together(self.network, self.order.nodes)

    @cached_property
    def _filtered(self) -> Verdict:
        return hop_by_hop(self.network, self.report).given(self.of_list)

    @property
    def _filter_lead(self) -> float:
        return self._filtered.evidence - self.by_chance.evidence

    @property
    def _filter_fails(self) -> bool:
        """Then the last resorts are tried. But whoever gives β has steps over links in mind."""
        return self.network.is_plain and self.report.beta is None and self._filter_lead < EXPLAINED

    def _hops(self) -> Iterator[Account]:
        others = [each for each in self.readings if not each.network.is_plain]
        if self.network.is_plain or self.report.snapshot:
            huge = self.network.n_edges > _LARGE and not self.flows
            if self.report.snapshot or (huge and self._filter_lead > _CLEAR):
                others = []
            yield self._plain_hops(self.contested or bool(others) or len(self._plausible) > 1)
        for reading in others:
            yield self._account("hops", reading, shortest_paths(reading, self.order, _SCOUTS))

    def _plain_hops(self, contested: bool) -> Account:
        verdict = self._filtered
        plain = self.readings[0] if self.network.is_plain else LinkReading(self.network.skeleton)
        # The filter follows only the first reports, and the other accounts are scored on all.
        if contested or self._filter_lead < EXPLAINED:
            verdict = verdict.at_least(
                evidence_by_distance(plain, self.order, verdict.log_probabilities)
            )
        return Account("hops", plain, verdict, 0)

    def _travels(self) -> Iterator[Account]:
        readings = self.flows or self.readings[:1]
        # The list may hold only places that the outbreak got to.
        gathered = cascade(readings[0], self.order.all_tied()).evidence
        of_list = float(log_mean([self.of_list, gathered]))
        log_prior = _TRAVEL_BY_OTHER_WEIGHTS if self.flows else _TRAVEL_WITHOUT_WEIGHTS
        if self.of_populations:
            n_times = 0 if self.report.snapshot else len(self.order.times)
            log_prior = max(_TRAVEL_BY_FLOWS, _TRAVEL_PER_TIME * n_times)
        for reading in readings:
            verdict = travel(reading, self.order).given(of_list)
            yield self._account("travel", reading, verdict, log_prior)

    def _cascades(self) -> Iterator[Account]:
        log_prior = 0 if self._hangs_together else _SCATTERED_CASCADE
        for reading in self.readings:
            yield self._account("cascade", reading, cascade(reading, self.order), log_prior)

    def _account(
        self, name: AccountName, reading: LinkReading, verdict: Verdict, log_prior: float = 0
    ) -> Account:
        given = self.network.directed or (reading.network.directed and self.network.arcs.declared)
        guessed = reading.network.directed and not given
        return Account(name, reading, verdict, log_prior + _UNDECLARED_DIRECTION * guessed)

    def _looked_at_closely(self, accounts: list[Account]) -> list[Account]:
        """The best of the shortest paths gets all the observers, unless it is far behind."""
        bar = min(accounts[0].log_odds / 2, accounts[0].log_odds - _CLEAR)
        for place, each in enumerate(accounts if len(self.order.nodes) > _SCOUTS else []):
            if each.name == "hops" and not each.reading.network.is_plain and each.log_odds > bar:
                accounts[place] = each._replace(verdict=shortest_paths(each.reading, self.order))
                return sorted(accounts, key=lambda each: -each.log_odds)
        return accounts
