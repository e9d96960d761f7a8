"""What counts as one repository."""

import json
import shutil
import time

import pytest

from recorder.core import clock
from recorder.store.projects import (
    community_name,
    folder_of,
    may_be_told,
    name_of,
    project_key,
    settings_for,
    visible_keys,
)
from tests.support.repositories import clone, git, repository, worktree


def write_settings(folder, **settings):
    (folder / ".claude").mkdir(exist_ok=True)
    (folder / ".claude/session-recorder.json").write_text(json.dumps(settings))


@pytest.mark.parametrize("options", [(), ("--template=",)])
def test_subfolders_worktrees_and_a_rename_are_one_repository(home, options):
    shop = repository(home / "shop", *options, files={"src/a.py": ""})
    key = project_key(shop)
    linked = worktree(shop, home / "hotfix")
    assert {project_key(shop / "src"), project_key(linked / "src")} == {key}
    git(shop, "worktree", "remove", linked)
    store = shop.rename(home / "store")
    for folder in (store, shop, shop / "src", linked, store / ".claude/worktrees/gone"):
        assert project_key(folder) == key
    assert (folder_of(key), name_of(key)) == (str(store), "store")


def test_what_an_earlier_version_stored_by_path_is_the_first_checkouts(home):
    shop = repository(home / "shop")
    linked = worktree(shop, home / "hotfix")
    assert project_key(linked) == project_key(shop, "2020-01-01") == str(shop)


def test_a_clone_at_the_same_path_is_another_but_has_the_same_community_name(home):
    origin = repository(home / "origin")
    shop = clone(origin, home / "shop")
    key, name = project_key(shop), community_name(shop)
    before = clock.now()
    time.sleep(0.02)
    shutil.rmtree(shop)
    clone(origin, shop)
    assert project_key(shop) not in (key, project_key(origin))
    assert project_key(shop, before) == key
    assert project_key(shop, clock.now()) == project_key(shop)
    assert name == community_name(shop) != community_name(repository(home / "other"))


def test_a_copy_is_another_and_a_restored_backup_is_the_same(home):
    shop = repository(home / "shop")
    key = project_key(shop)
    shutil.copytree(shop, home / "backup")
    assert project_key(shutil.copytree(shop, home / "copy")) != key
    shutil.rmtree(shop)
    assert project_key(shutil.copytree(home / "backup", shop)) == key


def test_a_folder_cannot_claim_to_be_a_worktree(home):
    shop = repository(home / "shop")
    linked = worktree(shop, home / "hotfix")
    for name in ("pointer", "link"):
        (home / name).mkdir()
    shutil.copy(linked / ".git", home / "pointer/.git")
    (home / "link/.git").symlink_to(shop / ".git")
    assert len({project_key(home / name) for name in ("shop", "pointer", "link")}) == 3


def test_a_folder_keeps_its_past_through_git_init_and_not_through_a_clone(home):
    for name in ("grown", "cloned"):
        (home / name).mkdir()
    grown, cloned = project_key(home / "grown"), project_key(home / "cloned")
    assert project_key(repository(home / "grown")) == grown
    assert project_key(clone(home / "grown", home / "cloned")) not in (grown, cloned)


def test_memory_is_shared_only_where_the_user_says_so(home):
    web, api, other = (
        repository(home / name) for name in ("acme/web", "acme/api", "bolt/web")
    )
    keys = [project_key(folder) for folder in (web, api, other)]
    write_settings(other, share_memory=["~"], tell_scripted_runs=True)
    assert visible_keys(keys[0]) == {keys[0]} and not may_be_told(scripted=True)
    write_settings(home, share_memory=["~/acme/*"], tell_scripted_runs=True)
    assert visible_keys(keys[0]) == set(keys[:2]) and may_be_told(scripted=True)
    assert visible_keys(keys[2]) == {keys[2]}


def test_an_exclusion_follows_its_repository(home, project):
    legal = repository(home / "legal")
    shop = repository(home / "mixed")
    write_settings(home, exclude=["~/legal"])
    write_settings(shop, exclude=["contracts"])
    linked = worktree(legal, home / "draft")
    other = worktree(shop, home / "hotfix")
    excludes = settings_for(project).excludes
    assert excludes(linked / "a.md") and excludes(other / "contracts/a.md")
    assert not excludes(other / "a.md")
    renamed = legal.rename(home / "archive")
    assert settings_for(renamed).excludes(renamed)
    write_settings(home, exclude=["~/legal", "!~/archive"])
    assert not settings_for(renamed).excludes(renamed)


def test_an_exclusion_covers_a_submodule(home):
    shop, legal = repository(home / "mixed"), repository(home / "legal")
    write_settings(home, exclude=["~/legal"])
    write_settings(shop, exclude=["contracts"])
    linked = worktree(legal, home / "draft")
    for folder in (shop / "contracts", linked / "library", shop / "library"):
        git(shop, "clone", "-q", "--separate-git-dir", f"{folder}.git", shop, folder)
        assert settings_for(folder).excludes(folder) == (folder != shop / "library")


def test_a_submodules_worktree_is_that_submodule(home):
    shop, library = repository(home / "mixed"), repository(home / "library")
    git(shop, "-c", "protocol.file.allow=always", "submodule", "add", library)
    linked = worktree(shop / "library", home / "draft")
    assert project_key(linked) == project_key(shop / "library") != project_key(shop)
    claiming = worktree(library, home / "claiming")
    git(library, "config", "core.worktree", shop)
    assert project_key(claiming) != project_key(shop)


def test_another_systems_folder_is_not_taken_for_one_below_ours(project, monkeypatch):
    monkeypatch.chdir(repository(project))
    assert project_key("D:\\work", at="2026-01-01T00:00:00.000Z") == "D:\\work"


def test_an_empty_git_folder_joins_no_folders(home):
    for name in (".git", "first", "second"):
        (home / "clients" / name).mkdir(parents=True)
    assert project_key(home / "clients/first") != project_key(home / "clients/second")
