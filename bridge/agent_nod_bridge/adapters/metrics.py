"""The WebSocket bridge's figures and its service's, for Prometheus."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from agent_nod_bridge.messages import Pong

MEDIA_TYPE = "text/plain; version=0.0.4"
BUCKETS = 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5  # seconds


class Metrics(Collector):
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        self._pong: Pong | None = None
        name = "agent_nod_bridge_{}".format
        self.connections = Gauge(name("connections"), "Open WebSockets", registry=registry)
        self.events = Counter(name("events"), "Events sent to peers", registry=registry)
        self.dropped = Counter(name("dropped"), "Peers that stopped reading", registry=registry)
        self.refusals = Counter(name("refusals"), "Errors sent", ["code"], registry=registry)
        self.seconds = Histogram(
            name("request_seconds"),
            "From a request to its reply",
            buckets=BUCKETS,
            registry=registry,
        )
        registry.register(self)

    def text(self, pong: Pong | None) -> str:
        """`pong` is the service's, if it has just answered."""
        self._pong = pong
        return generate_latest(self._registry).decode()

    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily("agent_nod_up", "Whether the service answers", bool(self._pong))
        if not (pong := self._pong):
            return
        for name in ("requests", "events"):
            yield CounterMetricFamily(
                f"agent_nod_{name}", f"The service's {name}", pong.counts[name]
            )
        for name in ("open_streams", "agents"):
            yield GaugeMetricFamily(f"agent_nod_{name}", "In its memory", pong.counts.get(name, 0))
        refusals = CounterMetricFamily("agent_nod_refusals", "By the service", labels=["code"])
        for code, count in pong.refusals.items():
            refusals.add_metric([code], count)
        yield refusals
        times = GaugeMetricFamily(
            "agent_nod_latency_seconds", "In the service, of recent requests", labels=["percentile"]
        )
        for name, milliseconds in pong.latency_ms.items():
            times.add_metric([name.removeprefix("p")], milliseconds / 1000)
        yield times
