"""The service without its workers and its learner, for the routes that need neither."""

from contextlib import contextmanager, nullcontext

from advisor.service.app import create_app
from advisor.service.settings import Settings
from tests.service.serving import BEARER, TOKEN, serving


@contextmanager
def bare_service(knowledge):
    app = create_app(Settings(token=TOKEN), knowledge)
    app.router.lifespan_context = lambda _: nullcontext()
    with serving(app) as client:
        client.headers.update(BEARER)
        yield client
