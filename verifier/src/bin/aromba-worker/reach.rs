//! Which addresses a chore's named hosts stand for.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};

use aromba_catalog::network::Host;

/// The addresses that may be dialled for `name`. None means that it is refused.
///
/// The name is judged before it is resolved, as a lookup is itself a message to the outside. It is resolved once, so
/// that what is dialled is what was judged.
pub fn addresses(hosts: &[Host], name: &str, port: u16) -> io::Result<Vec<SocketAddr>> {
    if !hosts.iter().any(|host| host.allows(name, port)) {
        return Ok(Vec::new());
    }
    // A wildcard such as `*.1` names no address.
    let is_named =
        |ip: IpAddr| hosts.iter().any(|host| host.name() == ip.to_string() && host.allows(host.name(), port));
    let is_allowed =
        |ip: IpAddr| is_public(ip) || is_named(ip) || (ip.is_loopback() && name.eq_ignore_ascii_case("localhost"));
    Ok((name, port).to_socket_addrs()?.filter(|address| is_allowed(address.ip().to_canonical())).collect())
}

fn is_public(ip: IpAddr) -> bool {
    match ip {
        IpAddr::V4(ip) => is_public_v4(ip),
        IpAddr::V6(ip) => is_public_v6(ip),
    }
}

fn is_public_v4(ip: Ipv4Addr) -> bool {
    let is_special =
        matches!(ip.octets(), [0, ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18..=19, ..] | [224..=255, ..]);
    !(is_special || ip.is_private() || ip.is_loopback() || ip.is_link_local())
}

fn is_public_v6(ip: Ipv6Addr) -> bool {
    let v4 = |high: u16, low: u16| Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low));
    match ip.segments() {
        // NAT64 and 6to4 carry an IPv4 address, which is where the packets go. Teredo hides one.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => is_public_v4(v4(high, low)),
        [0x2001, 0, ..] => false,
        [first, ..] => matches!(first, 0x2000..=0x3fff),
    }
}

#[cfg(test)]
mod tests {
    use super::is_public;

    #[test]
    fn only_addresses_of_the_open_internet_are_public() {
        let private = "0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.53 169.254.1.1 172.16.0.1 192.168.1.1 198.18.0.1 224.0.0.1 \
                       255.255.255.255 :: ::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2001::1 2002:7f00:1:: fd00::1 fe80::1 ff02::1";
        for ip in private.split_whitespace() {
            assert!(!is_public(ip.parse().unwrap()), "{ip}");
        }
        for ip in ["203.0.113.7", "100.128.0.1", "172.32.0.1", "64:ff9b::cb00:7107", "2001:db8::1"] {
            assert!(is_public(ip.parse().unwrap()), "{ip}");
        }
    }
}
