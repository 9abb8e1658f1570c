from ..staging.expectations import expect, rows


@rows(
    {
        "invades the chest wall": "T3",
        "abuts the chest wall": "T1c",
        "does not invade the chest wall": "T1c",
        "abuts the aorta and invades the chest wall": "T3",
        "invades the chest wall but not the vertebral body": "T3",
        "destroys the adjacent fourth rib": "T3 M0",
        "invades the pericardium": "T3",
        "invades the left atrium": "T4",
        "invades the mediastinal fat": "T4",
        "displaces the mediastinum": "T1c",
        "contacts the mediastinal pleura": "T1c",
        "grows directly into the T4 vertebral body": "T4 M0",
        "invades the superior vena cava": "T4",
        "invades a segmental pulmonary artery": "T1c",
        "invades the esophagus": "T4",
        "invades the carina": "T4",
        "extends into the right main bronchus, sparing the carina": "T2a",
        "extends into the bronchus intermedius": "T1c",
        "crosses the fissure into the middle lobe": "T2a",
        "causes obstructive atelectasis that reaches the hilum": "T2a",
        "is unchanged. Mild dependent atelectasis": "T1c",
        "is unchanged. Linear bibasal atelectasis": "T1c",
        "is a superior sulcus tumour": "T3",
        "encases the aorta": "T1c could:IIIA review",
        "is inseparable from the esophagus": "T1c could:IIIA review",
        "shows loss of the fat plane with the aorta": "T1c could:IIIA review",
        "has a preserved fat plane with the aorta": "T1c !review",
        "possibly invades the chest wall": "T1c could:IIB review",
        "likely invades the chest wall": "T3",
        "is peripheral. Chest wall invasion cannot be excluded": "T1c could:IIB review",
        "is peripheral. Chest wall invasion is not seen": "T1c !review",
        "is peripheral. Enlarged 4R nodes compress the superior vena cava": "T1c N2",
    }
)
def test_invasion_on_a_scan(text, expected):
    expect(expected, f"CT chest. A 2.4 cm right upper lobe carcinoma {text}.")


@rows(
    {
        "侵犯胸壁": "T3",
        "紧贴胸壁": "T1c",
        "未侵犯胸壁": "T1c",
        "胸壁未见受侵": "T1c",
        "胸壁受侵": "T3",
        "侵犯纵隔脂肪": "T4",
        "累及右主支气管，隆突未受累": "T2a",
        "邻近胸膜牵拉凹陷": "T1c",
        "与主动脉分界不清": "T1c could:IIIA review",
        "包绕上腔静脉": "T1c could:IIIA review",
        "侵犯上腔静脉": "T4",
        "不除外侵犯胸壁": "T1c could:IIB review",
        "双下肺少许盘状肺不张": "T1c",
    }
)
def test_invasion_in_chinese(text, expected):
    expect(expected, f"胸部CT：右肺上叶癌，大小约2.4cm，{text}。")


@rows(
    {
        "Visceral pleural invasion: present": "T2a",
        "Visceral pleural invasion: not identified": "T1b",
        "Visceral pleural invasion:\nAbsent": "T1b",
        "Pleural invasion: Yes": "T2a",
        "Pleural invasion: N/A": "T1b",
        "Pleural invasion: 0": "T1b",
        "Pleural invasion: indeterminate": "T1b review",
        "Pleural invasion: [ ] Yes [x] No": "T1b",
        "Pleura: PL0": "T1b",
        "Pleura: PL2": "T2a",
        "Pleura: PL3": "T3",
        "The tumor extends up to but not through the elastic layer of the visceral pleura": "T1b",
        "The tumor penetrates the elastic layer of the visceral pleura": "T2a",
        "The subpleural tumor puckers the visceral pleura": "T1b",
        "The tumor extends to the pleura": "T1b review",
        "The visceral pleura is free of tumor": "T1b",
        "No pleural invasion.\nADDENDUM: An elastic stain shows visceral pleural invasion": "T2a",
        "Visceral pleural invasion is present.\nADDENDUM: An elastic stain shows no visceral pleural invasion": "T1b",
        "B. Chest wall, excision: fibrous tissue": "T1b M0",
        "B. Chest wall, en bloc excision: invaded by carcinoma": "T3 M0",
        "Pleural adhesions and a pleural plaque": "T1b M0",
        "The bronchial margin is positive. Vascular invasion is present": "T1b",
        "The tumor invades a pulmonary artery branch": "T1b",
        "Perineural invasion and spread through air spaces are present": "T1b",
        "Post-obstructive changes, focal atelectasis and bronchopneumonia": "T1b",
        "The tumor invades hilar fat": "T2a",
        "Second nodule: hamartoma, 0.8 cm": "T1b",
        "A separate 0.8 cm nodule of the same adenocarcinoma lies in the same lobe": "T3",
        "Separate tumor nodules: not identified": "T1b",
        "Microscopic satellite focus, 0.1 cm": "review",
        "Key:\npT2: tumor more than 3 cm, or involves main bronchus, or invades the visceral pleura": "!T3 !T2a",
        "脏层胸膜侵犯（+）": "T2a",
        "脏层胸膜侵犯（-）": "T1b",
        "癌组织紧邻但未突破脏层胸膜": "T1b",
        "可见脉管侵犯及气腔播散": "T1b",
    }
)
def test_invasion_in_a_specimen(text, expected):
    expect(expected, f"Lung, left upper lobe, lobectomy: adenocarcinoma.\nTumor size: 1.6 cm\n{text}.")
