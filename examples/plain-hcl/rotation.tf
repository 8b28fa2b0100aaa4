# Records the time of the plan that created it. A reset that is created in that same plan is merely new.
resource "terraform_data" "rotate_guard" {
  input            = plantimestamp()
  triggers_replace = [ovhkube_cluster.demo.service_name, ovhkube_cluster.demo.id]

  lifecycle {
    ignore_changes = [input]
  }
}

resource "ovhkube_kubeconfig_reset" "rotate" {
  service_name = ovhkube_cluster.demo.service_name
  kube_id      = ovhkube_cluster.demo.id
  skip         = terraform_data.rotate_guard.input == plantimestamp()
  guard_key    = "ovhkube_kubeconfig_reset.rotate"

  # With the postcondition: a rotation that times out is resumed by the next apply, and not sent again.
  resumable = true

  lifecycle {
    ignore_changes = [skip, resumable]
    postcondition {
      condition     = self.pending == null
      error_message = "The rotation is not finished: the warning says why. The next apply resumes it."
    }
  }
}
