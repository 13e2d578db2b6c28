"""The web page, its track record, and the API reference. None loads anything from elsewhere."""

from functools import cache
from typing import Any

from fastapi import APIRouter
from fastapi.responses import HTMLResponse, Response

from advisor.reports.html import templates
from advisor.service.middleware import page_policy
from advisor.service.model_info import model_info
from advisor.service.options import AdviceForm
from advisor.service.page_form import controls_by_section
from advisor.service.state import Running

router = APIRouter(include_in_schema=False, default_response_class=HTMLResponse)


def _render(template: str, **context: Any) -> str:
    return templates("advisor.service").get_template(template).render(context)


@router.get("/")
def page(service: Running) -> str:
    return _render(
        "page.html",
        controls=controls_by_section(AdviceForm),
        needs_token=service.settings.protect_advice,
        max_upload_mb=service.settings.max_upload_mb,
        model=model_info(service.knowledge.home),
    )


@router.get("/docs")
def reference() -> HTMLResponse:
    """Swagger UI. The page shows it in a frame, and its style sheet holds its icons."""
    policy = page_policy(frame_ancestors="'self'") + "; img-src 'self' data:"
    return HTMLResponse(_render("reference.html"), headers={"Content-Security-Policy": policy})


@cache
def _example_csv() -> str:
    from sklearn.datasets import load_breast_cancer

    table = load_breast_cancer(as_frame=True)
    return table.data.assign(diagnosis=table.target_names[table.target]).to_csv(index=False)


@router.get("/example.csv")
def example() -> Response:
    """The Wisconsin diagnostic breast cancer table, from the copy inside scikit-learn."""
    return Response(_example_csv(), media_type="text/csv")
