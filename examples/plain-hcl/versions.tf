terraform {
  required_version = ">= 1.10"

  required_providers {
    # Installed by `kubecreds install-provider`. The lock file selects the build, so there is no version here.
    ovhkube = {
      source = "npm.invalid/kubecreds/ovhkube"
    }
    kubernetes = {
      source  = "hashicorp/kubernetes"
      version = "~> 2.38"
    }
  }
}
