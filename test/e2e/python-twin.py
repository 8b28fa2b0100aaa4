# The same stack as python-twin.ts. It passes structs, lists, maps, tokens and interfaces through jsii.
import sys

import cdktf_kubecreds as k
from cdktf import App, TerraformOutput, TerraformStack, TerraformVariable

app = App(outdir=sys.argv[1])
stack = TerraformStack(app, "twin")
secret = TerraformVariable(stack, "secret", type="string", sensitive=True).string_value

k.OvhKubeProvider(stack, "ovh", endpoint="ovh-eu")
cluster = k.Cluster(stack, "prod", region="GRA11", deletion_protection=False, timeouts={"create": "1h"})
taint = k.OvhKubeNodePoolTemplateSpecTaints(key="gpu", effect="NoSchedule")
cluster.add_node_pool("gpu", flavor_name="b3-8", template={"metadata": {"labels": {"myRole": "gpu"}}, "spec": {"taints": [taint]}})
cluster.configure_oidc(issuer_url="https://login.invalid", client_id="kubectl")
cluster.configure_ip_restrictions(ips=["192.0.2.0/24"])
k.KubeconfigReset(stack, "rotate", cluster=cluster, rotate_after="90d", triggers={"leaver": "jo"})
k.ClusterReset(stack, "wipe", cluster=cluster)
TerraformOutput(stack, "region", value=cluster.region)

connection = cluster.connect()
tools = k.Cluster.from_attributes(stack, "tools", kube_id="6f1c2a9e-0b1d-4c55-9a57-3d2f8e7c4b10").connect()
other = k.ClusterConnection.from_credentials(stack, "eks", host="https://eks.invalid", cluster_ca_certificate=secret, token=secret)

ci = k.ClusterAccess(stack, "ci", connection=connection, namespace="app").allow_read("pods").allow(["patch"], "deployments", names=["web"])
TerraformOutput(stack, "ci_kubeconfig", value=ci.kubeconfig)
k.ArgoCdClusterSecret(stack, "argo", connection=connection, consumer=tools, cluster_name="prod", managed_namespaces=["app"])
config_map = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "namespace": "app"}, "data": {"my_key": "b"}}
k.Manifests(stack, "objects", connection=other, objects=[config_map])

parts = [k.WorkspacePart.pod_security(warn="baseline")]
oidc = {"issuer_url": "https://login.invalid", "client_id": "ood"}
workspace = k.UserWorkspace(stack, "jo", connection=connection, username="jo", namespace_prefix="user-", allow_cidr="10.0.0.0/8", parts=parts, oidc=oidc)
TerraformOutput(stack, "user", value=workspace.kubeconfig_user_entry)

credentials = k.NutanixCredentials(stack, "nutanix", prism_central={"username": "csi", "password": secret})
k.NutanixCsi(
    stack,
    "csi",
    connection=other,
    credentials=credentials,
    prism={"kind": "central", "endpoint": "prism.invalid"},
    storage_classes=[
        k.NutanixVolumeClass(type="volume", storage_container="fast"),
        {"type": "volume", "name": "snake", "storage_container": "a", "is_default": True, "parameters": {"my_key": "b"}},
        {"type": "file", "nfsServer": "nfs.invalid", "nfsPath": "/camel"},
    ],
)
requests = [{"name": "machine-api", "secret_ref": {"namespace": "machine-api", "name": "nutanix"}}]
k.OpenShiftCredentials(stack, "openshift", connection=other, credentials=credentials, requests=requests)

app.synth()
