# The README's app, in Python. docs/python.md says how to install the package and run this.
from cdktf import App, TerraformStack
from cdktf_cdktf_provider_kubernetes.namespace_v1 import NamespaceV1
from cdktf_kubecreds import Cluster, KubeconfigReset, OvhKubeProvider

app = App()
stack = TerraformStack(app, "prod")

OvhKubeProvider(stack, "ovh")  # credentials from OVH_* or ~/.ovh.conf
# Unprotected, so that it can be destroyed. Leave the protection on for a cluster that matters.
cluster = Cluster(stack, "prod", region="GRA11", deletion_protection=False)
cluster.add_node_pool("workers", flavor_name="b3-8", desired_nodes=3)
KubeconfigReset(stack, "rotate", cluster=cluster)  # declaring it calls nothing

connection = cluster.connect()  # .kubernetes and .helm are configured providers
NamespaceV1(stack, "app", provider=connection.kubernetes, metadata={"name": "app"})

app.synth()
