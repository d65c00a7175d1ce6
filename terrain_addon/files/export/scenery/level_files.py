"""The files that belong to the level and not to a tile: the models, the water and the props.

No digest can tell whether a user's material has changed. So every export writes these files, and
the folder keeps those that come out the same.
"""

from collections.abc import Generator

from ..folder import Json
from ..job import ExportJob
from .object_files import ObjectFile, object_file
from .sky_steps import sheltered_objects


def model_file(job: ExportJob, model: str) -> str:
    return f"{job.stem}_model_{model}{job.format.suffix}"


def stage_models(job: ExportJob) -> Generator[None, None, dict[str, str]]:
    """Stage a file for each model that has faces, and return their digests by the model's name."""
    digests = {}
    for name, model in job.scenery.models.items():
        with object_file(job.scenery.unit) as contents:
            contents.add_model(name, model)
            if contents.names:
                digests[name] = _stage(job, model_file(job, name), contents)
        yield
    return digests


def stage_objects(job: ExportJob) -> Generator[None, None, Json]:
    """Stage the water and the props, and return their keys of the manifest."""
    keys: Json = {}
    sky: dict[str, float] = {}
    solid = job.engine.solid_suffix * job.options.collision
    for key, objects, suffix in (
        ("water", job.scenery.water, ""),
        ("props", job.scenery.props, solid),
    ):
        if not objects:
            continue
        yield
        with object_file(job.scenery.unit) as contents:
            contents.add_objects(objects, job.origin.tolist(), suffix)
            if contents.names:
                keys[key] = f"{job.stem}_{key}{job.format.suffix}"
                _stage(job, keys[key], contents)
        sky |= sheltered_objects(job.terrain, contents.samples)
    return keys | ({"sky": sky} if sky else {})


def _stage(job: ExportJob, file: str, contents: ObjectFile) -> str:
    contents.write(job.folder.staging_path(file), job.format, job.engine.settings)
    job.more_files[file] = job.folder.stage(file)
    return job.more_files[file]
