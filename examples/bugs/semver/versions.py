import semver


def bump(version: str) -> str:
    return str(semver.Version.parse(version).bump_prerelease())


def compare(first: str, second: str) -> int:
    return semver.Version.parse(first).compare(second)
