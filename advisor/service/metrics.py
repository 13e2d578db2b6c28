"""Prometheus metrics. No label holds anything that a client chose."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from advisor.service.workers import RequestWorkers

BUCKETS = (0.01, 0.05, 0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 300)


class Metrics:
    def __init__(self, workers: RequestWorkers) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter("advisor_requests", "Requests answered.", ["route", "status"], registry=registry)
        self.seconds = Histogram(
            "advisor_request_seconds", "Time to answer.", ["route"], buckets=BUCKETS, registry=registry
        )
        self.learning_jobs = Gauge("advisor_learning_jobs", "Learning jobs not yet finished.", registry=registry)
        for name, meaning, read in (
            ("requests_admitted", "Tables being uploaded, waiting or worked on.", lambda: workers.admitted),
            ("workers_idle", "Workers that are warm and free.", lambda: workers.idle),
            ("workers_replaced", "Workers replaced since the start.", lambda: workers.replaced),
        ):
            Gauge(f"advisor_{name}", meaning, registry=registry).set_function(read)
