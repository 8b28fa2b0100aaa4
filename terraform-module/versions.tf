# The rotation of one OVH cluster, and the connection to it. `kubecreds install-provider` overwrites its copies of this
# module, so do not edit them.

terraform {
  required_version = ">= 1.10"

  required_providers {
    ovhkube = {
      source = "npm.invalid/kubecreds/ovhkube"
    }
  }
}
