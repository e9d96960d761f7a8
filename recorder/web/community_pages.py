"""The community's pages for members with a browser."""

from fastapi import APIRouter

router = APIRouter(include_in_schema=False)
