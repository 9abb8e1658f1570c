from .expectations import expect, rows

CT = "CT chest and abdomen. 3.4 cm right upper lobe carcinoma."
BIOPSY = "Lung, right upper lobe, core needle biopsy: adenocarcinoma."
LOBECTOMY = "Lung, right upper lobe, lobectomy: adenocarcinoma, 2.4 cm."


@rows(
    {
        CT: "cT2a T:shown cN0 N:presumed cM0 M:presumed IB group:presumed basis:clinical !review !current !other",
        f"{CT} No adenopathy. No distant metastasis.": "N:shown M:shown IB group:shown !review",
        BIOPSY: "TX T:unknown NX N:unknown M? M:unknown group? group:unknown review",
        LOBECTOMY: "pT1c NX N:unknown cM0 M:presumed group? could:IA3 could:IIIB basis:pathological review",
        f"{LOBECTOMY} Lymph nodes: 0/9.": "pT1c pN0 IA3 group:presumed !review",
        "Chest X-ray. 3.4 cm right upper lobe carcinoma.": "T2a NX M?",
        "CT chest. Right upper lobe carcinoma invading the chest wall.": "T3 could:IIB could:IIIA",
        "CT chest. 2.4 cm left upper lobe carcinoma. Enlarged pretracheal node.": "could:IIIA could:IIIB review",
        f"{CT} Multiple liver metastases. Indeterminate subcarinal node.": "IVB !flag:hedge",
        f"{CT} Indeterminate adrenal nodule.": "IB could:IB could:IVA flag:hedge",
        "右肺上叶穿刺活检：腺癌。": "TX NX M? review",
        "胸部CT：右肺上叶癌，约3.4cm。": "T2a N:presumed M:presumed IB",
    }
)
def test_silence_and_doubt(text, expected):
    expect(expected, text)


@rows(
    {
        f"{LOBECTOMY} pT1c pN0.": "T1c stated:T1c !conflict:t !review",
        f"{LOBECTOMY} pT1 pN0.": "T1c !conflict:t",
        f"{LOBECTOMY} pT2a pN0.": "T2a conflict:t could:IA3 could:IB review",
        f"{LOBECTOMY} pT1b pN0 (AJCC 7th edition).": "T1c stated:T1b",
        f"{LOBECTOMY} pT1b pN0 (AJCC 8th edition).": "T1b conflict:t",
        f"{LOBECTOMY} Level 7 nodes: 2/3. pT1c pN0.": "conflict:n review",
        f"{LOBECTOMY} pT1c pN0 pMX.": "M0 M:presumed",
        f"{LOBECTOMY} pT2a pN0.\nADDENDUM: The stage is corrected to pT1c pN0.": "T1c",
    }
)
def test_a_stated_category_decides_within_its_edition(text, expected):
    expect(expected, text)


@rows(
    {
        f"{LOBECTOMY} Lymph nodes: 0/9. pT2a pN1.": "T1c N0 !conflict:t",
        "Right upper lobe adenocarcinoma, cT2a N1 M0.": "TX NX",
    }
)
def test_derive_only_ignores_what_is_stated(text, expected):
    expect(expected, text, derive_only=True)


@rows(
    {
        (f"{CT} Enlarged 4R node.", "EBUS-TBNA, station 4R: adequate lymphoid tissue, negative for malignancy."): "cN0",
        (f"{CT} Enlarged 4R node.", "EBUS-TBNA, station 4R: non-diagnostic."): "N2",
        (f"{CT} Enlarged 4R node.", "EBUS-TBNA, station 4R: no malignant cells, but the sample is inadequate."): "N2",
        (f"{CT} Enlarged 4R node.", "EBUS-TBNA, station 7: negative for malignancy."): "N2",
        (f"{CT} No adenopathy.", "EBUS-TBNA, station 7: metastatic adenocarcinoma."): "cN2 basis:clinical",
        (f"{CT} Left adrenal nodule, suspicious for metastasis.", "Left adrenal, biopsy: cortical adenoma."): "M0",
        (f"{CT} One indeterminate liver lesion.", "Liver, biopsy: metastatic lung adenocarcinoma."): "pM1b cT2a",
        (f"{CT} Right pleural effusion.", "Pleural fluid cytology: adenocarcinoma cells."): "M1a",
        (f"{CT} Enlarged 4R node.", f"{LOBECTOMY} Level 4R nodes: 0/3. Hilar nodes: 0/4."): "pT1c pN0",
        (f"{CT} No adenopathy.", LOBECTOMY): "pT1c cN0",
        (f"[2024-01-05] {CT}", "[2024-02-01] PET/CT. 4.4 cm right upper lobe carcinoma."): "T2b !current",
        (f"[2024-02-05] {CT}", "[2024-01-01] PET/CT. 4.4 cm right upper lobe carcinoma."): "T2a",
        (CT, "PET/CT. 4.4 cm right upper lobe carcinoma."): "could:IB could:IIA review",
        (
            "[2024-01-05] Clinic note. Lung cancer, cT2a N0 M0.",
            "[2024-02-01] MRI brain: a single metastasis.",
        ): "M1b conflict:m",
        ("胸部CT：右肺上叶癌，3.4cm，4R区淋巴结肿大。", "EBUS穿刺病理：4R组淋巴结未见癌细胞。"): "N0",
        ("胸部CT：右肺上叶癌，3.4cm，4R区淋巴结肿大。", "EBUS穿刺病理：4R组标本不足，无法诊断。"): "N2",
        ("A. Right upper lobe, wedge: adenocarcinoma, 1.8 cm.\nB. Completion lobectomy: no residual tumor.",): "T1b",
    }
)
def test_tissue_overrules_imaging_and_later_overrules_earlier(text, expected):
    expect(expected, *text)
    expect(expected, *reversed(text))


@rows(
    {
        (
            f"[2024-01-05] {CT}",
            "[2024-06-01] CT after chemotherapy. The right upper lobe mass is now 1.4 cm.",
        ): "cT2a now:ycT1b",
        (CT, "CT chest after four cycles of chemotherapy. The right upper lobe mass is now 1.4 cm."): "cT2a now:ycT1b",
        ("CT chest after chemotherapy. The right upper lobe carcinoma is now 1.4 cm.",): "ycT1b !current",
        ("CT chest before chemotherapy. The right upper lobe carcinoma is 1.4 cm.",): "cT1b",
        (
            f"[2022-01-05] {LOBECTOMY} Nodes: 0/9.",
            "[2024-03-01] CT abdomen. New multiple liver metastases.",
        ): "pT1c M0 IA3 now:rM1c now:IVB",
        (
            f"[2022-01-05] {LOBECTOMY} Nodes: 0/9.",
            "[2023-03-01] CT chest. Post lobectomy. No recurrence.",
        ): "IA3 !now:IVA !now:IA3",
        (f"{LOBECTOMY} Status post neoadjuvant chemotherapy. Nodes: 0/9.",): "ypT1c ypN0",
        (f"{LOBECTOMY} Treatment effect: no known presurgical therapy. Nodes: 0/9.",): "pT1c pN0",
        (
            "[2024-01-05] 胸部CT：右肺上叶癌，3.4cm。",
            "[2024-06-01] 化疗后复查胸部CT：右肺上叶肿块缩小，约1.4cm。",
        ): "cT2a now:ycT1b",
    }
)
def test_later_scans_give_current_and_leave_the_stage(text, expected):
    expect(expected, *text)
    expect(expected, *reversed(text))


@rows(
    {
        f"[2009-12-31] {LOBECTOMY}": "edition:6 T1",
        f"[2010-01-01] {LOBECTOMY}": "edition:7 T1b",
        f"[2017-12-31] {LOBECTOMY}": "edition:7 T1b",
        f"[2018-01-01] {LOBECTOMY}": "edition:8 T1c",
        f"[2024-12-31] {LOBECTOMY}": "edition:8",
        f"[2025-01-01] {LOBECTOMY}": "edition:9",
        LOBECTOMY: "edition:9",
        f"Report date: 14 March 2015\n{LOBECTOMY}": "edition:7",
        f"Date of birth: 14 March 1950\n{LOBECTOMY}": "edition:9",
        "报告日期：2016年3月4日\n右肺上叶切除标本：腺癌，2.4cm。": "edition:7",
    }
)
def test_the_edition_is_the_one_in_force_at_diagnosis(text, expected):
    expect(expected, text, edition=None)


@rows(
    {
        "CT chest. The lungs are clear. No adenopathy.": "!staged",
        "CT chest. No evidence of lung cancer.": "!staged",
        "CT chest. Right lower lobe pneumonia. Her father had lung cancer.": "!staged",
        "Referred for lung cancer screening. The lungs are clear.": "!staged",
        "CT chest. 3.4 cm right upper lobe mass.": "!staged",
        "CT chest. 3.4 cm right upper lobe mass, consistent with lung cancer.": "T2a !assumed",
        "Right upper lobe, wedge resection: hamartoma, 1.8 cm.": "!staged",
        "Left breast, mastectomy: ductal carcinoma, 2.4 cm, pT2 pN1.": "!staged",
        "Right lower lobe, wedge: adenocarcinoma of lung origin, 1.8 cm. History of colon cancer.": "T1b other",
        "Right pleura, biopsy: epithelioid mesothelioma.": "!staged",
        "Right upper lobe, lobectomy: MALT lymphoma, 3.4 cm.": "!staged",
        "Right upper lobe, lobectomy: synovial sarcoma, 3.4 cm.": "!staged",
        "Right upper lobe, lobectomy: sarcomatoid carcinoma, 3.4 cm.": "T2a",
        "The minutes of the parking committee are attached.": "!staged",
        "胸部CT：双肺未见明显异常。": "!staged",
        "胃窦腺癌，大小3cm，pT3N1M0。": "!staged",
        "右肺下叶楔形切除：转移性腺癌，符合结肠癌肺转移，1.8cm。": "!staged",
        "右肺下叶楔形切除：浸润性腺癌，1.8cm。": "T1b",
    }
)
def test_only_a_lung_cancer_is_staged(text, expected):
    expect(expected, text, site=None)


@rows(
    {
        "CT chest. 3.4 cm right upper lobe mass.": "T2a assumed",
        CT: "T2a !assumed",
        "The minutes of the parking committee are attached.": "!staged",
        "Right upper lobe, wedge resection: necrotizing granuloma, 1.8 cm. No malignancy.": "!staged",
    }
)
def test_naming_the_site_vouches_for_the_diagnosis(text, expected):
    expect(expected, text)


@rows(
    {
        f"A. {LOBECTOMY}\nB. Right lower lobe, wedge: squamous cell carcinoma, 1.2 cm.": "T1c other:T1b review",
        f"A. {LOBECTOMY}\nB. Right lower lobe, wedge: intrapulmonary metastasis, 1.2 cm.\nC. Nodes: 0/9.": "T4 !other",
        f"{CT} A 1.2 cm left lower lobe nodule is a synchronous second primary.": "T2a M0 other:T1b review",
        "手术切除标本：右肺上叶腺癌，2.4cm；右肺下叶鳞癌，1.2cm。考虑双原发。淋巴结0/9。": "T1c other:T1b",
    }
)
def test_a_second_primary_is_staged_apart(text, expected):
    expect(expected, text)


@rows(
    {
        "small cell carcinoma": "type:small_cell",
        "non-small cell carcinoma": "type:nsclc_nos",
        "non small cell carcinoma, favor adenocarcinoma": "type:adenocarcinoma",
        "small cell variant of squamous carcinoma": "type:squamous",
        "adenosquamous carcinoma": "type:adenosquamous",
        "squamous carcinoma. No small cell carcinoma is seen": "type:squamous",
        "typical carcinoid": "type:carcinoid",
        "large cell carcinoma": "type:large_cell",
        "小细胞癌": "type:small_cell",
        "非小细胞癌": "type:nsclc_nos",
    }
)
def test_histology(text, expected):
    expect(expected, f"Lung, right upper lobe, biopsy: {text}.")
