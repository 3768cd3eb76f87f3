"""The page, and the conversions between files and JSON that it asks for.

The handlers are plain functions, so FastAPI runs them in threads and off the event loop.
"""

from enum import StrEnum
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import to_json

from raytaxo.formats import FORMATS, dump_taxonomy, parse_taxonomy, parse_terms
from raytaxo.mining import read_document
from raytaxo.serving.guards import StrictJsonRoute
from raytaxo.serving.page import review_page
from raytaxo.serving.page.previews import Preview, preview
from raytaxo.taxonomy import Document, Taxonomy

router = APIRouter(route_class=StrictJsonRoute, tags=["files"])

FormatName = StrEnum("FormatName", list(FORMATS))  # type: ignore[misc]

_BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
_UPLOAD = {"requestBody": {"required": True, "content": _BYTES}}


async def _body(request: Request) -> bytes:
    return await request.body()


Upload = Annotated[bytes, Depends(_body)]
Filename = Annotated[
    str, Query(max_length=500, description="Only its extension is used, to choose the format.")
]
Columns = Annotated[
    str | None, Query(max_length=5000, description="For a table, as `header=1,name=B,parent=D`.")
]
Sheet = Annotated[str | None, Query(max_length=500, description="Unset: the active one.")]


class TermList(BaseModel):
    terms: list[str]
    definitions: dict[str, str]


class ExportBody(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={
            "examples": [
                {"taxonomy": {"edges": [{"child": "tea", "parent": "drink"}]}, "format": "turtle"}
            ]
        },
    )

    taxonomy: dict[str, Any] = Field(description="As in a JSON file, or a whole earlier reply.")
    format: FormatName


@router.get("/", response_class=HTMLResponse, include_in_schema=False)
def show_page() -> HTMLResponse:
    return HTMLResponse(review_page(), headers={"X-Frame-Options": "SAMEORIGIN"})


@router.post("/v1/files/terms", openapi_extra=_UPLOAD)
def read_term_file(
    data: Upload, filename: Filename = "terms.txt", columns: Columns = None, sheet: Sheet = None
) -> TermList:
    """Read a term list. The request's body is the file."""
    terms = parse_terms(data, filename, columns=columns, sheet=sheet)
    definitions = {term: text for term, text in terms.items() if text}
    return TermList(terms=list(terms), definitions=definitions)


@router.post("/v1/files/taxonomy", response_model=Document, openapi_extra=_UPLOAD)
def read_taxonomy_file(
    data: Upload, filename: Filename, columns: Columns = None, sheet: Sheet = None
) -> JSONResponse:
    """Read a taxonomy in any format. The request's body is the file."""
    return JSONResponse(parse_taxonomy(data, filename, columns=columns, sheet=sheet).to_dict())


@router.post("/v1/files/preview", response_model=Preview, openapi_extra=_UPLOAD)
def preview_file(
    data: Upload,
    filename: Filename,
    terms: bool = False,
    columns: Columns = None,
    sheet: Sheet = None,
) -> Response:
    """Read a taxonomy, or with `terms` a term list, and tell how it was understood."""
    seen = preview(data, filename, terms, columns, sheet)
    return Response(to_json(seen, inf_nan_mode="null"), media_type="application/json")


@router.post("/v1/files/text", openapi_extra=_UPLOAD)
def read_text_file(data: Upload, filename: Filename) -> dict[str, str]:
    """The text of a PDF, DOCX, HTML, Markdown or text file, by the name of each page or part."""
    return read_document(data, filename)


@router.post("/v1/files/export", response_class=Response, responses={200: {"content": _BYTES}})
def write_taxonomy_file(body: ExportBody) -> Response:
    """Write a taxonomy in any format. The reply is the file."""
    entry = FORMATS[body.format]
    return Response(
        dump_taxonomy(Taxonomy.from_dict(body.taxonomy), entry.name),
        media_type="application/octet-stream",
        headers={
            "Content-Disposition": f'attachment; filename="taxonomy{entry.extensions[0]}"',
            "X-Content-Type-Options": "nosniff",
        },
    )
