variable "address" {
  description = "This module's own address, such as module.prod. Terraform does not tell it to a module or a provider."
  type        = string
  nullable    = false

  validation {
    condition     = can(regex("^(\\.module\\.[\\pL\\pN_-]+(\\[(\\d+|\"([^\"\\\\]|\\\\.)*\")\\])?)+$", ".${var.address}"))
    error_message = "Give the module's whole address, such as \"module.prod\". Under for_each, write \"module.prod[\\\"$${each.key}\\\"]\"."
  }
}

variable "service_name" {
  description = "The cluster's Public Cloud project. Default: the provider's."
  type        = string
  default     = null
}

variable "kube_id" {
  description = "The cluster's id."
  type        = string
  nullable    = false
}

variable "managed" {
  description = "Whether kube_id comes from the cluster's own resource in this state, so that an unknown id means a new cluster."
  type        = bool
  default     = false
  nullable    = false
}

variable "after" {
  description = "What must be ready before the cluster is used, such as its node pools. Use this in place of depends_on."
  type        = any
  default     = []
}

variable "after_wipe" {
  description = "The reset_id of the cluster's ovhkube_reset, if it has one."
  type        = string
  default     = null
}

variable "triggers" {
  description = "A new value for an existing key rotates the cluster."
  type        = map(string)
  default     = null
}

variable "rotate_after" {
  description = "Rotates once the CA is older than this, such as 90d."
  type        = string
  default     = null
}

variable "window" {
  description = "Holds rotate_after back until an apply falls inside it."
  type        = object({ start = string, duration = string, days = optional(list(string)), time_zone = optional(string) })
  default     = null
}

variable "timeouts" {
  description = "How long to wait for OVH, as durations such as 45m."
  type        = object({ create = optional(string), update = optional(string), default = optional(string) })
  default     = null
}
