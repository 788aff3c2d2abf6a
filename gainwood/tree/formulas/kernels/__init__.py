"""The compiled loops of formula trees. They check no index, and call no kernel from another folder."""
