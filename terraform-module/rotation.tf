locals {
  reset_address = "${var.address}.ovhkube_kubeconfig_reset.this"
}

# Terraform saves state when a resource has changed. This one changes with the triggers, so that what refresh has just
# found is saved before the rotation is sent.
resource "terraform_data" "guard" {
  input = var.triggers
}

resource "ovhkube_kubeconfig_reset" "this" {
  service_name = var.service_name
  kube_id      = var.kube_id
  guard_key    = local.reset_address
  triggers     = var.triggers
  rotate_after = var.rotate_after
  window       = var.window
  declared_at  = var.rotate_after == null ? null : plantimestamp()
  timeouts     = var.timeouts

  # Creating it with no earlier state calls nothing.
  witnessed = true

  # With the postcondition: a rotation that times out is resumed by the next apply, and not sent again.
  resumable = true

  depends_on = [terraform_data.guard]

  lifecycle {
    ignore_changes = [declared_at]

    postcondition {
      condition     = self.pending == null
      error_message = "The rotation is not finished. The warning says why, and what the next apply will do."
    }
  }
}

# It outlives the reset, and so notices a rotation that was asked for and then lost in an interrupted apply.
resource "ovhkube_reset_witness" "this" {
  service_name   = var.service_name
  kube_id        = var.kube_id
  kind           = "rotation"
  own_address    = "${var.address}.ovhkube_reset_witness.this"
  guard_key      = local.reset_address
  after_reset    = ovhkube_kubeconfig_reset.this.reset_id
  declaration_id = ovhkube_kubeconfig_reset.this.declaration_id
  timeouts       = var.timeouts
}
