//! Which addresses a stranger's URL may lead to. Nothing here connects to anything.

use toolcast_platform::AddressPolicy;

#[track_caller]
fn check(opened: &[&str], allowed: &str, refused: &str) {
    let policy = AddressPolicy::new(opened.iter().map(|range| range.parse().unwrap()).collect());
    for (addresses, is_allowed) in [(allowed, true), (refused, false)] {
        for address in addresses.split_whitespace() {
            assert_eq!(policy.allows(address.parse().unwrap()), is_allowed, "{address}");
        }
    }
}

#[test]
fn only_public_ipv4_addresses_are_allowed() {
    check(
        &[],
        "9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255",
        "0.0.0.0 10.0.0.1 100.64.0.0 100.127.255.255 127.0.0.1 127.255.255.254 168.63.129.16
         169.254.169.254 172.16.0.0 172.31.255.255 192.0.0.192 192.0.2.1 192.168.0.1 198.19.0.1
         198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255",
    );
}

#[test]
fn an_ipv6_address_cannot_wrap_a_private_one() {
    check(
        &[],
        "2a00::1 2001:200::1 ::ffff:11.0.0.1 64:ff9b::11.0.0.1",
        ":: ::1 fe80::1 fc00::1 fd00:ec2::254 fec0::1 ff02::1 100::1 2001:db8::1 3fff::1
         ::10.0.0.1 ::ffff:127.0.0.1 64:ff9b::169.254.169.254 64:ff9b:1::1 2002:7f00:1:: 2001::1",
    );
}

#[test]
fn an_opened_range_opens_nothing_else() {
    check(
        &["10.1.0.0/16", "fd12::/16"],
        "10.1.255.255 ::ffff:10.1.0.1 fd12::1 11.0.0.1",
        "10.2.0.0 127.0.0.1 fd13::1",
    );
}
