import pytest
import yaml
from dask.utils import parse_bytes
from kubernetes_validate import validate

from tests.deploy.files import CHECKOUT, instructions, parse_gramvec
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


def containers(pod):
    return [*pod["spec"].get("initContainers", []), *pod["spec"]["containers"]]


def main_container(pod):
    [container] = [each for each in containers(pod) if "args" in each]
    return container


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
    for pod in pods.values():
        assert pod["spec"]["securityContext"]["runAsUser"] == int(user) != 0
        assert pod["spec"]["enableServiceLinks"] is False
        assert all(each["securityContext"]["readOnlyRootFilesystem"] for each in containers(pod))
        mounts = main_container(pod)["volumeMounts"]
        assert {"/cache", "/tmp"} <= {mount["mountPath"] for mount in mounts}


def test_volumes_exist_and_only_jobs_write_models(resources, pods):
    writers = set()
    for name, pod in pods.items():
        volumes = {volume["name"]: volume for volume in pod["spec"]["volumes"]}
        for mount in (mount for each in containers(pod) for mount in each["volumeMounts"]):
            if claim := volumes[mount["name"]].get("persistentVolumeClaim"):
                assert ("PersistentVolumeClaim", claim["claimName"]) in resources
                if not mount.get("readOnly"):
                    writers.add(name)
    assert writers == {name for kind, name in resources if kind == "Job"}


def test_the_commands_are_ones_that_gramvec_takes(resources, pods):
    options = {
        name: parse_gramvec(main_container(pods[name])["args"])
        for name in ("gramvec", "gramvec-train", "gramvec-dask-train")
    }
    for job in ("gramvec-train", "gramvec-dask-train"):
        assert options[job]["force"] and options[job]["resume"]
    assert options["gramvec-dask-train"]["scheduler"] == "tcp://gramvec-dask-scheduler:8786"
    workers = resources["Deployment", "gramvec-dask-worker"]["spec"]["replicas"]
    assert options["gramvec-dask-train"]["replicas"] == workers


@pytest.mark.parametrize("job", ["gramvec-train", "gramvec-dask-train"])
def test_a_job_trains_beside_the_served_model_and_then_rolls_it_out(pods, job):
    training, rolling_out = containers(pods[job])
    output = training["args"][training["args"].index("-o") + 1]
    served = main_container(pods["gramvec"])["args"][-1]
    assert output != served
    assert rolling_out["command"] == ["sh", "/opt/gramvec/roll-out.sh", output, served]
    assert ("COPY", "deploy/roll-out.sh /opt/gramvec/") in instructions()


def test_a_dask_worker_may_use_all_of_its_pods_memory(pods):
    worker = main_container(pods["gramvec-dask-worker"])
    limit = worker["args"][worker["args"].index("--memory-limit") + 1]
    assert parse_bytes(limit) == parse_bytes(worker["resources"]["limits"]["memory"])


def test_a_collection_has_one_writer_with_a_key_and_its_readers_on_the_same_node():
    built = output_of(
        find_program("kubectl"), "kustomize", CHECKOUT / "deploy/kubernetes-collection"
    )
    found = {(each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(built)}
    for resource in found.values():
        validate(resource, KUBERNETES_VERSION, strict=True)
    pods = {
        name: each["spec"]["template"]
        for (kind, name), each in found.items()
        if kind == "Deployment"
    }
    assert found["Deployment", "gramvec-writer"]["spec"]["replicas"] == 1
    for name, pod in pods.items():
        container, is_writer = main_container(pod), name == "gramvec-writer"
        options = parse_gramvec(container["args"])
        assert (list(options["folders"]), options["writable"]) == (["/models/records"], is_writer)
        assert container["volumeMounts"][0].get("readOnly", False) != is_writer
        assert container["env"][-1]["valueFrom"]["secretKeyRef"].get("optional", False) != is_writer
        assert selected(pods, found["Service", name]["spec"]["selector"]) == {name}
        [[term]] = pod["spec"]["affinity"]["podAffinity"].values()
        assert selected(pods, term["labelSelector"]["matchLabels"]) == {"gramvec", "gramvec-writer"}
