import pytest
import yaml
from kubernetes_validate import validate

from deploy.image import CHECKOUT, instructions
from tests.deploy.commands import parse_gramvec
from tests.programs import find_program, output_of

KUBERNETES_VERSION = "1.34"


@pytest.fixture(scope="module")
def resources():
    kubectl = find_program("kubectl")
    files = (CHECKOUT / "deploy/kubernetes").rglob("kustomization.yaml")
    built = "\n---\n".join(output_of(kubectl, "kustomize", file.parent) for file in files)
    return {(each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(built)}


@pytest.fixture(scope="module")
def pods(resources):
    specs = {
        name: each["spec"] for (_, name), each in resources.items() if "template" in each["spec"]
    }
    assert len(specs) == 5
    return {name: spec["template"] for name, spec in specs.items()}


def selected(pods, labels):
    return {
        name for name, pod in pods.items() if labels.items() <= pod["metadata"]["labels"].items()
    }


def test_every_resource_fits_its_schema(resources):
    for resource in resources.values():
        validate(resource, KUBERNETES_VERSION, strict=True)


def test_every_manifest_is_part_of_a_kustomization():
    for file in (CHECKOUT / "deploy/kubernetes").rglob("kustomization.yaml"):
        beside = {path.name for path in file.parent.glob("*.yaml")} - {file.name}
        assert set(yaml.safe_load(file.read_text())["resources"]) == beside


def test_selectors_pick_their_own_pods(resources, pods):
    for name in ("gramvec", "gramvec-dask-scheduler"):
        assert selected(pods, resources["Service", name]["spec"]["selector"]) == {name}
    for (kind, name), resource in resources.items():
        if kind in ("Deployment", "PodDisruptionBudget"):
            assert selected(pods, resource["spec"]["selector"]["matchLabels"]) == {name}


def test_only_dask_pods_reach_dask(resources, pods):
    policy = resources["NetworkPolicy", "gramvec-dask"]["spec"]
    [rule] = policy["ingress"]
    [peer] = rule["from"]
    dask = {name for name in pods if "dask" in name}
    assert list(peer) == ["podSelector"]
    assert selected(pods, policy["podSelector"]["matchLabels"]) == dask
    assert selected(pods, peer["podSelector"]["matchLabels"]) == dask


def test_pods_run_as_the_image_user_on_a_read_only_root(pods):
    user = dict(instructions())["USER"].split(":")[0]
    for pod in (each["spec"] for each in pods.values()):
        assert pod["securityContext"]["runAsUser"] == int(user) != 0
        assert pod["enableServiceLinks"] is False
        [container] = pod["containers"]
        assert container["securityContext"]["readOnlyRootFilesystem"]
        assert {"/cache", "/tmp"} <= {mount["mountPath"] for mount in container["volumeMounts"]}


def test_volumes_exist_and_only_jobs_write_models(resources, pods):
    writers = set()
    for name, pod in pods.items():
        volumes = {volume["name"]: volume for volume in pod["spec"]["volumes"]}
        for mount in pod["spec"]["containers"][0]["volumeMounts"]:
            if claim := volumes[mount["name"]].get("persistentVolumeClaim"):
                assert ("PersistentVolumeClaim", claim["claimName"]) in resources
                if not mount.get("readOnly"):
                    writers.add(name)
    assert writers == {name for kind, name in resources if kind == "Job"}


def test_the_commands_are_ones_that_gramvec_takes(resources, pods):
    options = {
        name: parse_gramvec(pods[name]["spec"]["containers"][0]["args"])
        for name in ("gramvec", "gramvec-train", "gramvec-dask-train")
    }
    for job in ("gramvec-train", "gramvec-dask-train"):
        assert options[job]["force"] and options[job]["resume"]
    assert options["gramvec-dask-train"]["scheduler"] == "tcp://gramvec-dask-scheduler:8786"
    workers = resources["Deployment", "gramvec-dask-worker"]["spec"]["replicas"]
    assert options["gramvec-dask-train"]["replicas"] == workers
