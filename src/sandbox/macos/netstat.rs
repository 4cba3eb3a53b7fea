//! Reading the table of sockets that macOS's `netstat -an` prints.

use super::Port;

/// The ports of the sockets that have no peer.
pub(super) fn listeners(table: &str) -> impl Iterator<Item = Port> {
    table.lines().filter_map(|row| {
        let [protocol, _, _, local, "*.*", ..] = row.split_whitespace().collect::<Vec<_>>()[..] else { return None };
        let number = local.rsplit_once('.')?.1.parse().ok().filter(|&number| number != 0)?;
        match protocol.trim_end_matches(['4', '6']) {
            "tcp" => Some(Port::Tcp(number)),
            "udp" => Some(Port::Udp(number)),
            _ => None,
        }
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn listeners_are_found_and_connections_are_not() {
        let table = "Proto Recv-Q Send-Q  Local Address    Foreign Address   (state)
            tcp4       0      0  192.0.2.7.50112  192.0.2.1.443     ESTABLISHED
            tcp46      0      0  *.3000           *.*               LISTEN
            tcp6       0      0  ::1.5432         *.*               LISTEN
            udp4       0      0  127.0.0.1.53     *.*
            udp4       0      0  *.*              *.*
            icm6       0      0  *.*              *.*";
        assert_eq!(listeners(table).collect::<Vec<_>>(), [Port::Tcp(3000), Port::Tcp(5432), Port::Udp(53)]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_listener_is_found_at_any_address(address in "[0-9a-f:.%*]{1,20}", port in 1u16.., other in "[^*]{0,60}") {
            let table = format!("{other}\ntcp6 0 0 {address}.{port} *.* LISTEN\n{other}");
            prop_assert_eq!(listeners(&table).collect::<Vec<_>>(), [Port::Tcp(port)]);
        }
    }
}
