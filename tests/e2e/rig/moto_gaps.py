"""Runs moto's server, with the gaps closed that would stop the real provider or hide a result."""

import json
from ipaddress import IPv6Network
from typing import Any

from moto.ec2.models import vpcs
from moto.ec2.models.security_groups import SecurityGroupRule
from moto.ec2.models.subnets import Subnet
from moto.ec2.utils import random_ipv6_cidr
from moto.iam.access_control import PermissionResult
from moto.s3.models import FakeBucket
from moto.server import main


def leave_policy_unenforced(bucket: FakeBucket, action: str, resource: str) -> PermissionResult:
    """moto misjudges conditions, so a policy that denies plain HTTP would deny everything."""
    return PermissionResult.NEUTRAL


def accepts_access_logs(target_bucket: FakeBucket, target_prefix: str | None) -> bool:
    """moto's own check fails on the principal "*" and on a list of resources."""
    return any(
        statement["Effect"] == "Allow"
        and statement["Principal"] == {"Service": "logging.s3.amazonaws.com"}
        and "s3:PutObject" in statement["Action"]
        and f"{target_bucket.arn}/*" in statement["Resource"]
        for statement in json.loads(target_bucket.policy or "{}").get("Statement", [])
    )


def subnet_ipv6_blocks(subnet: Subnet) -> list[dict[str, Any]]:
    """moto garbles a block's state, and the provider waits for it in vain."""
    return list(subnet.ipv6_cidr_block_associations.values())


def canonical_ipv6_block() -> str:
    """moto writes leading zeros, which AWS does not."""
    return str(IPv6Network(random_ipv6_cidr()))


def rule_description(rule: SecurityGroupRule) -> str | None:
    """moto leaves out the description of a rule that names a group."""
    return (rule.ip_range or rule.source_group).get("Description")


SecurityGroupRule.description = property(rule_description)
FakeBucket._log_permissions_enabled_policy = staticmethod(accepts_access_logs)
FakeBucket.get_permission = leave_policy_unenforced
Subnet.ipv6_cidr_block_association_set = property(subnet_ipv6_blocks)
vpcs.random_ipv6_cidr = canonical_ipv6_block

main()
